"""Runs the checks beside this file. They need the built library, so their names keep pytest from collecting them."""

import os
import sys

import pytest

FOLDER = os.path.dirname(os.path.abspath(__file__))
OPTIONS = ["-q", "-p", "no:cacheprovider", "--noconftest", "-c", os.devnull, "-o", "python_files=*_checks.py"]
sys.exit(pytest.main([*OPTIONS, "--rootdir", FOLDER, FOLDER, *sys.argv[1:]]))
