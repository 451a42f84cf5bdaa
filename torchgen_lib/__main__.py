"""Runs `python -m torchgen_lib`, which is the same as `torchgen-lib`."""

import sys

from torchgen_lib.cli.main import main

sys.exit(main())
