"""The archive's `__main__`: `ARCHIVE [--packages DIR] COMMAND...`. Under `-I -S`, it alone extends the import path."""

import sys

if __name__ == "__main__":
    arguments = sys.argv[1:]
    if arguments[:1] == ["--packages"]:
        sys.path.append(arguments[1])
        del arguments[:2]

    from torchgen_lib.cli.build import main

    sys.exit(main(arguments))
