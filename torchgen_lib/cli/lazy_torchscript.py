"""Generates PyTorch's own lazy backend, which lowers to TorchScript. It is `lazy` with the settings of that build."""

from __future__ import annotations

import os

from torchgen_lib.backend.lazy.kernel_generators import GenLazyNativeFuncDefinition, GenLazyShapeInferenceDefinition
from torchgen_lib.backend.lazy.node_generators import GenTSLazyIR
from torchgen_lib.backend.lazy.plan import LazyOptions, plan_lazy
from torchgen_lib.backend.load import parse_backend_yaml
from torchgen_lib.backend.plan import BackendOptions
from torchgen_lib.cli.running import warn
from torchgen_lib.cli.writing import Generated
from torchgen_lib.emit.output import render
from torchgen_lib.model.operator import OperatorSet

_NAME = "TorchScript"
# These are paths in PyTorch's source. The command runs in its root.
_LAZY = "torch/csrc/lazy"
_KERNELS = f"{_LAZY}/ts_backend/ts_native_functions.cpp"
_SHAPES = f"{_LAZY}/core/shape_inference.h"


def torchscript_backend(
    operators: OperatorSet, aten_folder: str, output_folder: str, per_operator_headers: bool
) -> Generated:
    """Returns the backend's files. `aten_folder` has `native/ts_native_functions.yaml`, which declares it."""
    backend = parse_backend_yaml(os.path.join(aten_folder, "native/ts_native_functions.yaml"), operators)
    warn(*backend.warnings)
    options = BackendOptions(
        include_prefix=f"{_LAZY}/generated",
        build_in_tree=True,
        per_operator_headers=per_operator_headers,
        impl_paths=[_KERNELS],
        registrar_name=_NAME,
    )
    lazy_options = LazyOptions(
        node_generator=GenTSLazyIR(_NAME, "TsNode", use_lazy_shape=True),
        kernel_generator=GenLazyNativeFuncDefinition(backend.class_name, gen_forced_fallback_code=True),
        shape_generator=GenLazyShapeInferenceDefinition(),
        tensor_class_header=f"{_LAZY}/core/tensor.h",
        shape_inference_header=_SHAPES,
        find_shape_files=lambda: [_SHAPES],
    )
    files = render(plan_lazy(backend, operators, options, lazy_options).tasks)
    # `lazy` gives the files the same owner, so either command may follow the other.
    return Generated(output_folder, f"backend_{backend.name}NativeFunctions", files)
