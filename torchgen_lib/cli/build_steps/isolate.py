"""The build step that keeps an object's AVX code away from processors that lack it, in any order of linking.

An object has a copy of each inline function that the compiler did not inline, and the linker keeps only the first copy
of a name. If that is from the AVX2 object, baseline code runs AVX2 instructions. So this step gives such copies names
of their own. Variables keep their names, since all instruction sets must share them.
"""

from __future__ import annotations

import argparse
import os
from collections.abc import Sequence
from pathlib import Path

from torchgen_lib.cli.running import PROGRAM, exit_status
from torchgen_lib.support import elf
from torchgen_lib.support.atomic_files import write_if_changed, write_plainly
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog=f"{PROGRAM} isolate", allow_abbrev=False)
    parser.add_argument("instruction_set", help="the objects' CPU_CAPABILITY, such as AVX2")
    parser.add_argument("objects", nargs="*")
    parser.add_argument("-o", dest="outputs", nargs="+", help="a file for each object, which is otherwise changed")
    flags = parser.parse_args(argv)
    return exit_status(lambda: _isolate_files(flags))


def _isolate_files(flags: argparse.Namespace) -> None:
    for index, path in enumerate(flags.objects):
        data = _isolated(path, flags.instruction_set)
        if flags.outputs:
            write_plainly(flags.outputs[index], data)
        else:
            # Ninja would compile an object again if its date were not the one that it has recorded.
            status = os.stat(path)
            write_if_changed(path, data)
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def _isolated(path: str, instruction_set: str) -> bytes:
    """Returns the object's new bytes. A second run changes nothing."""
    data = Path(path).read_bytes()
    if not data:  # An option such as -M leaves the object empty.
        return data
    if not elf.is_object(data):
        message = f"the {instruction_set} loops must be compiled to an ELF object"
        raise InputError(Diagnostic(Location(path), message, "compile them without link-time optimisation"))
    file = elf.ObjectFile(data)
    _rename_shared_code(file, f".{instruction_set.lower()}".encode())
    _defer_initializers(file, f"torchgen_lib_initializers_{instruction_set}".encode())
    return file.to_bytes()


def _rename_shared_code(file: elf.ObjectFile, suffix: bytes) -> None:
    """Adds the suffix to each name of code that another object may define too."""
    code = {index for index, section in enumerate(file.sections) if _leads_to_code(file, section)}
    for section in file.sections:
        if section.type == elf.SHT_GROUP and not code.isdisjoint(file.members_of(section)):
            file.clear_comdat(section)
    for symbol, section_index in file.symbols_with_sections():
        name = file.name_of(symbol)
        if section_index in code and symbol.binding in (elf.STB_WEAK, elf.STB_GNU_UNIQUE) and not name.endswith(suffix):
            file.rename(symbol, name + suffix)
            symbol.binding = elf.STB_WEAK
            symbol.visibility = elf.STV_HIDDEN


def _leads_to_code(file: elf.ObjectFile, section: elf.Section) -> bool:
    """True for instructions, and for constants that hold addresses, as a class's table of virtual functions does."""
    if section.flags & elf.SHF_EXECINSTR:
        return True
    # gcc puts a variable named `rounding` into `.data.rel.rounding`.
    name = file.name_of(section)
    return name == b".data.rel.ro" or name.startswith(b".data.rel.ro.")


def _defer_initializers(file: elf.ObjectFile, section_name: bytes) -> None:
    """Hides the initialisers of global variables from the loader, if the object runs them itself.

    It does so if it uses detail/deferred_initializers.h.
    """
    if b"__start_" + section_name not in map(file.name_of, file.symbols):
        return
    for section in file.sections:
        if file.name_of(section) == b".init_array":
            file.rename(section, section_name)
            section.type = elf.SHT_PROGBITS
            section.flags |= elf.SHF_GNU_RETAIN
