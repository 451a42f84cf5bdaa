"""Runs a build step of the generator that holds this file, even if that is a checkout which is not installed."""

import sys
from pathlib import Path

# Python has put this file's folder first on the path.
sys.path[0] = str(Path(__file__).parents[2])

try:
    import yaml  # noqa: F401
except ImportError:
    sys.exit(f"{sys.executable} lacks PyYAML. Set TorchgenLib_PYTHON to the Python in which torchgen-lib is installed.")

from torchgen_lib.cli.build_steps.main import main  # noqa: E402

sys.exit(main())
