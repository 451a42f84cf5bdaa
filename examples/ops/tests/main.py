"""Runs the tests beside this file, with any of pytest's arguments."""

import sys
from pathlib import Path

import pytest

if __name__ == "__main__":
    folder = Path(__file__).parent
    sys.exit(
        pytest.main(
            [str(folder), f"--confcutdir={folder}", "-p", "no:cacheprovider", "-q", "--show-capture=no", *sys.argv[1:]]
        )
    )
