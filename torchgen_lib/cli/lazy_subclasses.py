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
    """The classes of the file that `--subclasses` names, for use in a `with` statement.

    An exception from that file's code, as it loads or inside the `with` block, becomes a fault at its line.
    """

    def __init__(self, path: str | None) -> None:
        self._path = path or ""
        self._classes: list[type] = []
        self._has_generator = False

    def __enter__(self) -> Subclasses:
        if not self._path:
            return self
        try:
            names = runpy.run_path(self._path, run_name=_MODULE)
        except Exception as error:
            self._raise_if_caused_by_file(error)
            raise
        for value in names.values():
            # The test of the module leaves out the classes that the file only imports.
            if isinstance(value, type) and value.__module__ == _MODULE:
                self._classes.append(value)
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        if isinstance(error, Exception):
            self._raise_if_caused_by_file(error)
        elif error is None and self._path and not self._has_generator:
            help = "derive a class from GenLazyIR or GenLazyNativeFuncDefinition, imported from torchgen_lib"
            raise InputError(Diagnostic(Location(self._path), "this file defines no generator", help))

    def choose(self, base: type[T]) -> type[T]:
        """Returns the last class in the file that derives from `base`, or `base` itself if there is none."""
        subclasses = [defined for defined in self._classes if issubclass(defined, base)]
        if not subclasses:
            return base
        self._has_generator = True
        chosen = subclasses[-1]
        for subclass in subclasses:
            if issubclass(chosen, subclass):
                self._warn_of_misspelt_methods(subclass, base, chosen)
            else:
                reason = f"{chosen.__name__} comes later and does not derive from it"
                message = f"{subclass.__name__} has no effect, since {reason}"
                warn(Diagnostic(Location(self._path, 0), message, severity="warning"))
        return chosen

    def _warn_of_misspelt_methods(self, subclass: type, base: type, chosen: type) -> None:
        """Warns of each method whose name is nearly that of a method of `base`, since nothing would call it."""
        base_names = [name for name in dir(base) if not name.startswith("_")]
        overridden: set[str] = set()
        for ancestor in chosen.__mro__:
            if ancestor in self._classes:
                overridden.update(vars(ancestor))
        not_overridden = [name for name in base_names if name not in overridden]

        for name, method in vars(subclass).items():
            if name.startswith("_") or name in base_names or not isinstance(method, FunctionType):
                continue
            suggestion = did_you_mean(name, not_overridden, cutoff=0.85)
            if suggestion:
                place = Location(self._path, method.__code__.co_firstlineno)
                message = f"'{name}' overrides no method of {base.__name__}"
                warn(Diagnostic(place, message, suggestion, severity="warning"))

    def _raise_if_caused_by_file(self, error: Exception) -> None:
        """Raises an `InputError` in place of an exception that the file's code has caused."""
        message = f"{type(error).__name__}: {error}"
        line = self._line_of(error)
        if line is not None:
            raise InputError(Diagnostic(Location(self._path, line), message)) from None
        if self._classes and isinstance(error, (TypeError, AttributeError)):
            # Our call of an override failed, or our use of its result, so no frame is in the file.
            help = "a method must take the parameters of the one that it overrides, and return the same type"
            raise InputError(Diagnostic(Location(self._path, 0), message, help)) from None

    def _line_of(self, error: Exception) -> int | None:
        """Returns the innermost line of the file that the exception passed through, or None if there is none."""
        if isinstance(error, SyntaxError) and error.filename == self._path:
            return error.lineno or 1
        for frame in reversed(traceback.extract_tb(error.__traceback__)):
            if frame.filename == self._path:
                return frame.lineno or 1
        return None
