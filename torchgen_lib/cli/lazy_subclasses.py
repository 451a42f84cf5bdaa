"""Runs a backend's Python file, and finds the generators that it defines."""

from __future__ import annotations

import runpy
import traceback
from types import TracebackType
from typing import TypeVar

from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location

T = TypeVar("T")

_MODULE = "lazy_subclasses"


class Subclasses:
    """An exception from the file, as it loads or inside the `with` block, becomes a fault at its line."""

    def __init__(self, path: str | None) -> None:
        self._path = path or ""
        self._classes: list[type] = []
        self._used = not path

    def __enter__(self) -> Subclasses:
        try:
            names = runpy.run_path(self._path, run_name=_MODULE) if self._path else {}
        except Exception as error:
            self._blame(error)
            raise
        self._classes = [value for value in names.values() if isinstance(value, type) and value.__module__ == _MODULE]
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        if isinstance(error, Exception):
            self._blame(error)
        elif error is None and not self._used:
            help = "derive a class from GenLazyIR or GenLazyNativeFuncDefinition, imported from torchgen_lib"
            raise InputError(Diagnostic(Location(self._path), "this file defines no generator", help))

    def of(self, base: type[T], default: type[T]) -> type[T]:
        """The last class in the file that derives from `base`."""
        found = [each for each in self._classes if issubclass(each, base)]
        self._used = self._used or bool(found)
        return found[-1] if found else default

    def _blame(self, error: Exception) -> None:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == self._path]
        lines += [error.lineno] if isinstance(error, SyntaxError) and error.filename == self._path else []
        if lines:
            place = Location(self._path, lines[-1] or 1)
            raise InputError(Diagnostic(place, f"{type(error).__name__}: {error}")) from None
        if self._classes and isinstance(error, (TypeError, AttributeError)):
            # Our call of an override failed, or our use of its result, so no frame is in the file.
            help = "a method must take the parameters of the one that it overrides, and return the same type"
            raise InputError(Diagnostic(Location(self._path, 0), f"{type(error).__name__}: {error}", help)) from None
