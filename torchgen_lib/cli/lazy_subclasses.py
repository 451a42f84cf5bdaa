"""Runs a backend's Python file, and finds the generators that it defines."""

from __future__ import annotations

import runpy
import traceback
from types import FunctionType, TracebackType
from typing import TypeVar

from torchgen_lib.cli.running import warn
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location, did_you_mean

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
        if not found:
            return default
        chosen = found[-1]
        for each in found:
            if issubclass(chosen, each):
                self._warn_of_misspelt_methods(each, base, chosen)
            else:
                message = (
                    f"{each.__name__} has no effect, since {chosen.__name__} comes later and does not derive from it"
                )
                warn(Diagnostic(Location(self._path, 0), message, severity="warning"))
        return chosen

    def _warn_of_misspelt_methods(self, subclass: type, base: type, chosen: type) -> None:
        """A method that nearly overrides one is never called."""
        public = [name for name in dir(base) if not name.startswith("_")]
        owners = [each for each in chosen.__mro__ if each in self._classes]
        not_overridden = [name for name in public if not any(name in vars(owner) for owner in owners)]
        for name, method in vars(subclass).items():
            if name.startswith("_") or name in public or not isinstance(method, FunctionType):
                continue
            if help := did_you_mean(name, not_overridden, cutoff=0.85):
                place = Location(self._path, method.__code__.co_firstlineno)
                warn(Diagnostic(place, f"'{name}' overrides no method of {base.__name__}", help, severity="warning"))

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
