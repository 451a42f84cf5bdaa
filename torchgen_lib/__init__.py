"""Loads PyTorch operator declarations and writes generated files. Every name not listed here is private."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

# Type checkers and editors read only these imports and `__all__`. At run time `__getattr__` imports from `_MODULES`.
if TYPE_CHECKING:
    from torchgen_lib.backend.lazy.ir_schema import LazyIrSchema
    from torchgen_lib.backend.lazy.kernel_generators import GenLazyNativeFuncDefinition, GenLazyShapeInferenceDefinition
    from torchgen_lib.backend.lazy.node_generators import GenLazyIR, GenTSLazyIR
    from torchgen_lib.backend.load import parse_backend_yaml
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
    "parse_backend_yaml",
    "parse_native_yaml",
    "parse_tags_yaml",
]

# Each name is imported on first use, since the build step that writes a shard runs without PyYAML.
_MODULES = {
    "BackendIndex": "model.dispatch",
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

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
