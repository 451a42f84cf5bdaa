"""Writes x86-64 assembly through which a library can call the functions that libtorch_cpu.so does not export.

The wheel's library is not stripped, so each lies at a known distance from a function that it does export.

Usage: python jump_stubs.py NM CALLER.so > stubs.s
"""

import importlib.util
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

# at::get_num_threads(), which no generated source defines.
_ANCHOR = "_ZN2at15get_num_threadsEv"


def _symbols(nm: str, option: str, library: str) -> list[list[str]]:
    """The name, the kind and, if it is defined, the address of each symbol."""
    command = [nm, "--portability", "--no-sort", option, library]
    listing = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return [line.split()[:3] for line in listing.splitlines()]


def _distances(nm: str, caller: str) -> dict[str, int]:
    # The copy that this interpreter, and so the test, loads.
    libtorch = str(Path(importlib.util.find_spec("torch").origin).parent / "lib" / "libtorch_cpu.so")
    needed = {name for name, kind in _symbols(nm, "--undefined-only", caller) if kind == "U"}
    defined = _symbols(nm, "--defined-only", libtorch)
    (anchor,) = (int(address, 16) for name, _, address in defined if name == _ANCHOR)
    hidden = defaultdict(set)
    for name, kind, address in defined:
        if kind == "t" and name in needed and name.startswith(("_ZN2at", "_ZN5torch")):
            hidden[name].add(int(address, 16) - anchor)
    if ambiguous := [name for name, places in hidden.items() if len(places) > 1]:
        sys.exit(f"{libtorch} has several functions of each of these names: {ambiguous}")
    return {name: distance for name, (distance,) in hidden.items()}


def _stub(name: str, distance: int) -> str:
    # No argument is passed in r11.
    return f"""\
.globl {name}
.hidden {name}
.type {name}, @function
{name}:
  movq {_ANCHOR}@GOTPCREL(%rip), %r11
  addq ${distance}, %r11
  jmp *%r11
"""


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    stubs = [_stub(*item) for item in sorted(_distances(*sys.argv[1:]).items())]
    print(".text", *stubs, '.section .note.GNU-stack, "", @progbits', sep="\n")
