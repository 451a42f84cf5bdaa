import sys

from torchgen_lib.cli.main import main

sys.exit(main())
