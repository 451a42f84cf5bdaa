"""Runs one test module on a library.

Usage: python main.py MODULE LIBRARY.so [unittest arguments]
"""

import importlib
import sys
import unittest
from pathlib import Path

if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    importlib.import_module("library_case").LibraryCase.library = Path(sys.argv.pop(2)).resolve(strict=True)
    unittest.main(sys.argv.pop(1), verbosity=2)
