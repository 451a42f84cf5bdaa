"""Runs one build step. This is the archive's `__main__`: `python ARCHIVE [--packages DIR] STEP ARGUMENT...`.

Bazel starts Python with `-I -S`, so a step finds third-party packages only in the folder that `--packages` names.
"""

import os
import sys

if __name__ == "__main__":
    arguments = sys.argv[1:]
    if arguments[:1] == ["--packages"]:
        sys.path.append(arguments[1])
        del arguments[:2]

    from torchgen_lib.cli.build_steps.main import main

    status = main(arguments)
    # Exit at once. An ordinary exit would first spend time freeing the model, object by object.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
