"""Keeps ATen's loaded operators between the calls of one CMake build, which would otherwise load them five times."""

from __future__ import annotations

import glob
import hashlib
import io
import os
import pickle
import sys
from collections.abc import Sequence
from contextlib import suppress

from torchgen_lib.load.aten_inputs import AtenInputs
from torchgen_lib.load.operators import read_native_yaml
from torchgen_lib.model.operator import OperatorSet
from torchgen_lib.model.schema import SchemaKind
from torchgen_lib.support.atomic_files import read_plain_file, write_if_changed
from torchgen_lib.support.diagnostics import Diagnostic
from torchgen_lib.support.source_text import read_source

NAME = ".aten_operators.cache"
_PACKAGE = os.path.dirname(os.path.dirname(__file__))
_LOADERS_CODE = ("load", "model", "support")
_MODELS_MODULES = ("torchgen_lib.model.", "torchgen_lib.support.diagnostics")
_DIGEST_BYTES = 32


class OperatorCache:
    """Loads the operators, through a file in `folder`. The file is a digest and then a pickle."""

    def __init__(self, folder: str) -> None:
        self._path = os.path.join(folder, NAME)
        self._unsaved: bytes | None = None

    def load(self, inputs: AtenInputs, ignored_keys: Sequence[str]) -> tuple[OperatorSet, list[Diagnostic]]:
        """Returns what `read_native_yaml` would."""
        origin = _origin(inputs, ignored_keys)
        try:
            stored = read_plain_file(self._path) or b""
        except OSError:  # It is another user's, or is no plain file.
            stored = b""
        digest, pickled = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
        if digest == _digest(origin, pickled):
            return _ModelUnpickler(io.BytesIO(pickled)).load(), []

        operators, faults = read_native_yaml(inputs.native_functions, inputs.tags, ignore_keys=ignored_keys)
        # If an input was edited meanwhile, these operators may not be those of `origin`.
        if not faults and _origin(inputs, ignored_keys) == origin:
            pickled = _pickled(operators)
            self._unsaved = _digest(origin, pickled) + pickled
        return operators, faults

    def save(self) -> None:
        """Writes the file if it was out of date. Call it last, since a run that fails must write nothing."""
        if self._unsaved:
            with suppress(OSError):  # The outputs are right without it, so a read-only folder must not fail the run.
                write_if_changed(self._path, self._unsaved)


def _origin(inputs: AtenInputs, ignored_keys: Sequence[str]) -> bytes:
    """Returns all that the operators depend on: the inputs, whose paths are in them too, and the code that loads."""
    parts: list[object] = [sys.version, list(ignored_keys)]
    for path in (inputs.tags, inputs.native_functions):
        parts += [path, hashlib.sha256(read_source(path).encode(errors="surrogatepass")).digest()]
    for folder in _LOADERS_CODE:
        for path in sorted(glob.glob(os.path.join(glob.escape(_PACKAGE), folder, "**", "*.py"), recursive=True)):
            with open(path, "rb") as module:
                parts.append(hashlib.sha256(module.read()).digest())
    return ascii(parts).encode()


def _digest(origin: bytes, pickled: bytes) -> bytes:
    """It covers the pickle too, so a damaged file counts as one that is out of date."""
    return hashlib.sha256(origin + pickled).digest()


def _pickled(operators: OperatorSet) -> bytes:
    file = io.BytesIO()
    pickler = pickle.Pickler(file, pickle.HIGHEST_PROTOCOL)
    # Some releases of Python 3.11 pickle an enum as a call of `getattr`, which `_ModelUnpickler` refuses.
    pickler.dispatch_table = {SchemaKind: lambda kind: (SchemaKind, (kind.value,))}
    pickler.dump(operators)
    return file.getvalue()


class _ModelUnpickler(pickle.Unpickler):
    """Makes only the model's own classes, so that the file cannot name code to run."""

    def find_class(self, module: str, name: str) -> type:
        found = vars(sys.modules[module]).get(name) if module in sys.modules else None
        if not (isinstance(found, type) and found.__module__.startswith(_MODELS_MODULES)):
            raise OSError(f"{NAME} names {module}.{name}, which is no part of an operator; delete that file")
        return found
