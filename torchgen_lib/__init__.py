"""Loads PyTorch operator declarations and writes generated files. Every name not listed here is private."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

# Type checkers and editors read only these imports and `__all__`. At run time `__getattr__` imports from `_MODULES`.
if TYPE_CHECKING:
    import os
    from types import ModuleType

    from torchgen_lib.backend.lazy.ir_schema import LazyIrSchema
    from torchgen_lib.backend.lazy.kernel_generators import GenLazyNativeFuncDefinition, GenLazyShapeInferenceDefinition
    from torchgen_lib.backend.lazy.node_generators import GenLazyIR, GenTSLazyIR
    from torchgen_lib.backend.load import parse_backend_yaml
    from torchgen_lib.building.errors import BuildError
    from torchgen_lib.load.operators import parse_native_yaml
    from torchgen_lib.load.tags import parse_tags_yaml
    from torchgen_lib.model.dispatch import BackendIndex
    from torchgen_lib.model.operator import NativeFunction, NativeFunctionsGroup, NativeFunctionsViewGroup, OperatorSet
    from torchgen_lib.model.schema import FunctionSchema, SchemaKind
    from torchgen_lib.model.schema_parser import SchemaError
    from torchgen_lib.support.code_template import CodeTemplate
    from torchgen_lib.support.diagnostics import InputError
    from torchgen_lib.support.file_manager import FileManager

__version__ = "0.1.0"

__all__ = [
    "BackendIndex",
    "BuildError",
    "CodeTemplate",
    "FileManager",
    "FunctionSchema",
    "GenLazyIR",
    "GenLazyNativeFuncDefinition",
    "GenLazyShapeInferenceDefinition",
    "GenTSLazyIR",
    "InputError",
    "LazyIrSchema",
    "NativeFunction",
    "NativeFunctionsGroup",
    "NativeFunctionsViewGroup",
    "OperatorSet",
    "SchemaError",
    "SchemaKind",
    "load",
    "parse_backend_yaml",
    "parse_native_yaml",
    "parse_tags_yaml",
]

# Each name is imported on first use, since the build step that writes a shard runs without PyYAML.
_MODULES = {
    "BackendIndex": "model.dispatch",
    "BuildError": "building.errors",
    "CodeTemplate": "support.code_template",
    "FileManager": "support.file_manager",
    "FunctionSchema": "model.schema",
    "GenLazyIR": "backend.lazy.node_generators",
    "GenLazyNativeFuncDefinition": "backend.lazy.kernel_generators",
    "GenLazyShapeInferenceDefinition": "backend.lazy.kernel_generators",
    "GenTSLazyIR": "backend.lazy.node_generators",
    "InputError": "support.diagnostics",
    "LazyIrSchema": "backend.lazy.ir_schema",
    "NativeFunction": "model.operator",
    "NativeFunctionsGroup": "model.operator",
    "NativeFunctionsViewGroup": "model.operator",
    "OperatorSet": "model.operator",
    "SchemaError": "model.schema_parser",
    "SchemaKind": "model.schema",
    "parse_backend_yaml": "backend.load",
    "parse_native_yaml": "load.operators",
    "parse_tags_yaml": "load.tags",
}

# The first import of the folder `load/` would put it in place of the function below, so that import happens here.
importlib.import_module(f"{__name__}.load")


def load(
    name: str | None = None,
    *,
    build_directory: str | os.PathLike[str] | None = None,
    verbose: bool = False,
    **attributes: object,
) -> ModuleType:
    """Builds a library of operators against the installed torch, and returns its Python module.

    The attributes are those of `torch_op_library`, such as `namespace`, `ops`, `derivatives`, `hdrs` and `srcs`. The
    build is kept under `build_directory`, or else in the user's cache, and a later call compiles only what has
    changed. With `verbose`, the build's steps are printed.

    Raises `InputError` for faults in the YAML, and `BuildError` for a wrong attribute or a failed compile. Raises
    `ImportError` if this process has loaded an earlier build of the library, since PyTorch cannot unload one.
    """
    from torchgen_lib.building.load import build_and_import

    if name is not None:
        attributes["name"] = name
    return build_and_import(attributes, build_directory, verbose)


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
