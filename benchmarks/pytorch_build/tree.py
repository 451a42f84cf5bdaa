"""Makes a folder that stands in for a checkout of PyTorch, from a wheel. It has all that the generators read.

A wheel lacks the two inputs of the TorchScript backend, so they are worked out from the headers that it has.
"""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

import yaml

from torchgen_lib.aten.shims.outputs import FOLDER as SHIMS
from torchgen_lib.backend.lazy.ir_schema import LazyIrSchema
from torchgen_lib.cpp.conventions import backend_signature
from torchgen_lib.load.operators import parse_native_yaml
from torchgen_lib.model.operator import NativeFunction

LAZY = "torch/csrc/lazy"
# The headers do not show these parts of the backend's file.
_ON_THE_AUTOGRAD_KEY = ("max_pool3d", "native_group_norm")
_NON_NATIVE = [
    {
        "func": "scalar(Scalar value, ScalarType type) -> Tensor",
        "opkind": "at::prim::Constant",
        "properties": ["ShapeCompute", "TreatScalarsAsConstants", "CanBeReusedDeclOnly"],
    },
    {"func": "expand(Tensor input, int[] size, bool is_scalar_expand) -> Tensor"},
    {
        "func": "cast(Tensor input, ScalarType dtype, ScalarType? stype) -> Tensor",
        "opkind": "ltc_cast",
        "properties": ["ShapeCompute"],
    },
]


def pytorch_tree(root: Path, site: Path) -> Path:
    """Fills `root` from the wheel that is unpacked in `site`, and returns it."""
    include, aten = site / "torch/include", root / "aten/src/ATen"
    shutil.copytree(site / "torchgen/packaged/ATen", aten)
    shutil.copytree(include / SHIMS, root / SHIMS)
    links = {
        "torchgen/aoti": site / "torchgen/aoti",
        "tools/autograd": site / "torchgen/packaged/autograd",
        "torch/_native": site / "torch/_native",
    }
    for path, target in links.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).symlink_to(target)

    operators = parse_native_yaml(aten / "native/native_functions.yaml", aten / "native/tags.yaml")
    keys, by_hand = _torchscript_backend(operators.native_functions, include / LAZY / "generated")
    (aten / "native/ts_native_functions.yaml").write_text(yaml.safe_dump(keys, sort_keys=False))
    for folder in ("core", "ts_backend"):
        (root / LAZY / folder).mkdir(parents=True)
    shutil.copy(include / LAZY / "core/shape_inference.h", root / LAZY / "core")
    (root / LAZY / "ts_backend/ts_native_functions.cpp").write_text("".join(f"{head} {{}}\n" for head in by_hand))
    return root


def declared_kernels(header: Path) -> set[str]:
    """Returns the members of the class in a `LazyNativeFunctions.h`."""
    text = header.read_text().replace("c10::string_view", "::std::string_view")
    return set(re.findall(r"^ *static (.*);$", text, re.M))


def declared_nodes(header: Path) -> set[tuple[str, str]]:
    """Returns each class in a `LazyIr.h`, with the name of its operator."""
    return set(re.findall(r"^class (\w+) : public TsNode.*?aten::(\w+)", header.read_text(), re.M | re.S))


def _torchscript_backend(functions: Iterable[NativeFunction], generated: Path) -> tuple[dict[str, object], list[str]]:
    """Returns the keys of `ts_native_functions.yaml`, and the heads of the kernels that are written by hand."""
    nodes = declared_nodes(generated / "LazyIr.h")
    kernels = declared_kernels(generated / "LazyNativeFunctions.h")
    lists: dict[str, list[str]] = {key: [] for key in ("full_codegen", "ir_gen", "supported", "autograd", "symint")}
    by_hand = []
    for f in functions:
        name, schema = str(f.func.name), LazyIrSchema(f.func, symint=False)
        has_node = (schema.node_name, schema.aten_name) in nodes
        kernel, signature = f.func.kernel_name, backend_signature(f, symint=False)
        if backend_signature(f, symint=True).definition(f"{kernel}_symint") in kernels:
            kernel, signature = f"{kernel}_symint", backend_signature(f, symint=True)
            lists["symint"].append(name)
        has_kernel = signature.definition(kernel) in kernels
        if has_node:
            lists["full_codegen" if has_kernel else "ir_gen"].append(name)
        elif has_kernel:
            lists["autograd" if name in _ON_THE_AUTOGRAD_KEY else "supported"].append(name)
            by_hand.append(signature.definition(f"LazyNativeFunctions::{kernel}"))
    return {"backend": "Lazy", "cpp_namespace": "torch::lazy", **lists, "non_native": _NON_NATIVE}, by_hand
