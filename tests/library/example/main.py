"""Runs the tests beside this file, with any of pytest's arguments. The checkout's pytest settings do not apply."""

import os
import sys
from pathlib import Path

import pytest

if __name__ == "__main__":
    folder = str(Path(__file__).parent)
    options = [
        "-q",
        "-rfEs",
        "-o",
        "empty_parameter_set_mark=fail_at_collect",
        "--show-capture=no",
        "-p",
        "no:cacheprovider",
        "-c",
        os.devnull,
    ]
    sys.exit(pytest.main([*options, "--rootdir", folder, "--confcutdir", folder, folder, *sys.argv[1:]]))
