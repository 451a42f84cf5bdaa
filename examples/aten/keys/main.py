"""Runs one of this directory's test modules on a library.

Usage: python main.py MODULE LIBRARY.so [unittest arguments]
"""

import importlib
import sys
import unittest
from pathlib import Path

if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    # The side-by-side harness is in the directory above.
    sys.path.append(str(Path(__file__).parent.parent))
    importlib.import_module("library_case").LibraryCase.library = Path(sys.argv.pop(2)).resolve(strict=True)
    unittest.main(sys.argv.pop(1), verbosity=2)
