"""The archive's `__main__`: `ARCHIVE [--packages DIR] COMMAND...`. Under `-I -S`, it alone extends the import path."""

import os
import sys

if __name__ == "__main__":
    arguments = sys.argv[1:]
    if arguments[:1] == ["--packages"]:
        sys.path.append(arguments[1])
        del arguments[:2]

    from torchgen_lib.cli.build_steps.main import main

    status = main(arguments)
    # An ordinary exit would first free the model, object by object.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
