"""Compiles Python files into a runnable zip: `build_archive.py OUTPUT NAME PATH [NAME PATH]...`.

The bytes depend on nothing but the names, the contents and the interpreter's version.
"""

from __future__ import annotations

import marshal
import sys
import zipfile
from importlib import util
from pathlib import Path

# These flags of PEP 552 say that the bytecode carries a hash of its source, and that Python does not check it.
_UNCHECKED_HASH = (0b01).to_bytes(4, "little")


def bytecode(name: str, source: bytes) -> bytes:
    """Returns the contents of a module's `.pyc` file."""
    code = compile(source, name, "exec", dont_inherit=True)
    return util.MAGIC_NUMBER + _UNCHECKED_HASH + util.source_hash(source) + marshal.dumps(code)


def main(output: str, members: dict[str, str]) -> None:
    """Writes the archive. `members` has the path of each file, by its name in the archive."""
    with zipfile.ZipFile(output, "w") as archive:
        for name, path in sorted(members.items()):
            data = Path(path).read_bytes()
            # A ZipInfo made from a name alone has a fixed date, and no compression to undo at each start.
            if name.endswith(".py"):
                archive.writestr(zipfile.ZipInfo(name + "c"), bytecode(name, data))
            else:
                archive.writestr(zipfile.ZipInfo(name), data)


if __name__ == "__main__":
    main(sys.argv[1], dict(zip(sys.argv[2::2], sys.argv[3::2], strict=True)))
