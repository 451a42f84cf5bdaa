"""Reads and edits the tables of an object file in the ELF format of x86-64: 64 bits, little-endian.

An edit moves no section or symbol to another index, so the relocations stay valid.
"""

from __future__ import annotations

import struct
from dataclasses import dataclass

SHT_PROGBITS = 1
SHT_GROUP = 17
SHF_EXECINSTR = 0x4
SHF_GNU_RETAIN = 0x200000
STB_WEAK = 2
STB_GNU_UNIQUE = 10
STV_HIDDEN = 2

_MAGIC = b"\x7fELF\x02\x01"
_SHT_SYMTAB = 2
_SHT_SYMTAB_SHNDX = 18
_SHN_LORESERVE = 0xFF00
_SHN_XINDEX = 0xFFFF
_FILE_HEADER = struct.Struct("<40xQ12xHH")  # Of its fields: e_shoff, e_shnum and e_shstrndx.
_SECTION = struct.Struct("<IIQQQQIIQQ")
_SYMBOL = struct.Struct("<IBBHQQ")
_WORD = struct.Struct("<I")


@dataclass
class Section:
    """An `Elf64_Shdr`."""

    name: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int


@dataclass
class Symbol:
    """An `Elf64_Sym`."""

    name: int
    info: int
    visibility: int
    section: int
    value: int
    size: int

    @property
    def binding(self) -> int:
        return self.info >> 4

    @binding.setter
    def binding(self, binding: int) -> None:
        self.info = binding << 4 | self.info & 0xF


def is_object(data: bytes) -> bool:
    return data.startswith(_MAGIC)


class ObjectFile:
    """An object file. Change the fields of its `sections` and `symbols`, and then call `to_bytes`."""

    def __init__(self, data: bytes) -> None:
        self._data = bytearray(data)
        self._table_offset, count, names_index = _FILE_HEADER.unpack_from(data)
        # With very many sections, the header's two numbers are in the first section.
        first = Section(*_SECTION.unpack_from(data, self._table_offset))
        count = count or first.size
        self._section_names = first.link if names_index == _SHN_XINDEX else names_index
        table = data[self._table_offset : self._table_offset + count * _SECTION.size]
        self.sections = [Section(*fields) for fields in _SECTION.iter_unpack(table)]

        self._symbol_table = next(section for section in self.sections if section.type == _SHT_SYMTAB)
        self.symbols = [Symbol(*fields) for fields in _SYMBOL.iter_unpack(self._contents(self._symbol_table))]
        self._symbol_names = self._symbol_table.link
        # Clang has one table for both kinds of name.
        self._strings = {
            index: self._contents(self.sections[index]) for index in (self._section_names, self._symbol_names)
        }

    def name_of(self, item: Section | Symbol) -> bytes:
        strings = self._strings_for(item)
        return bytes(strings[item.name : strings.index(0, item.name)])

    def rename(self, item: Section | Symbol, name: bytes) -> None:
        strings = self._strings_for(item)
        item.name = len(strings)
        strings += name + b"\0"

    def symbols_with_sections(self) -> list[tuple[Symbol, int]]:
        """Returns each symbol that a section defines, with that section's index."""
        large_indices = []
        for section in self.sections:
            if section.type == _SHT_SYMTAB_SHNDX:
                large_indices = self._words(section)
        defined = []
        for number, symbol in enumerate(self.symbols):
            if symbol.section == _SHN_XINDEX:
                defined.append((symbol, large_indices[number]))
            elif 0 < symbol.section < _SHN_LORESERVE:
                defined.append((symbol, symbol.section))
        return defined

    def members_of(self, group: Section) -> list[int]:
        """Returns the indices of a group's sections."""
        return self._words(group)[1:]

    def clear_comdat(self, group: Section) -> None:
        """Makes the linker keep the group, even if another object has one of the same name."""
        _WORD.pack_into(self._data, group.offset, 0)

    def to_bytes(self) -> bytes:
        data = bytearray(self._data)
        for index, strings in self._strings.items():
            section = self.sections[index]
            if len(strings) != section.size:  # The table has grown, so it moves to the end.
                section.offset = len(data)
                section.size = len(strings)
                data += strings
        for number, symbol in enumerate(self.symbols):
            _SYMBOL.pack_into(data, self._symbol_table.offset + number * _SYMBOL.size, *vars(symbol).values())
        for number, section in enumerate(self.sections):
            _SECTION.pack_into(data, self._table_offset + number * _SECTION.size, *vars(section).values())
        return bytes(data)

    def _strings_for(self, item: Section | Symbol) -> bytearray:
        return self._strings[self._section_names if isinstance(item, Section) else self._symbol_names]

    def _contents(self, section: Section) -> bytearray:
        return self._data[section.offset : section.offset + section.size]

    def _words(self, section: Section) -> list[int]:
        return [word for (word,) in _WORD.iter_unpack(self._contents(section))]
