"""Stands in for PyTorch's `generate_code.py`, which is in no wheel: one process has torchgen write the same files.

Run it in the root of a `pytorch_tree`. It ignores its arguments, and works as with those of `calls.py`.
"""

from __future__ import annotations

import importlib
import os
from typing import Any

_ATEN = "aten/src/ATen"
_YAML = (f"{_ATEN}/native/native_functions.yaml", f"{_ATEN}/native/tags.yaml")
_AUTOGRAD = "tools/autograd"


def _stock(module: str) -> Any:
    return importlib.import_module(f"torchgen.{module}")


def _folder(path: str) -> str:
    os.makedirs(f"torch/{path}/generated", exist_ok=True)
    return f"torch/{path}/generated"


def main() -> None:
    autograd = _stock("packaged.autograd.gen_autograd")
    everything = _stock("selective_build.selector").SelectiveBuilder.get_nop_selector()
    autograd.gen_autograd_python(*_YAML, _folder("csrc/autograd"), _AUTOGRAD)
    autograd.gen_autograd(*_YAML, _folder("csrc/autograd"), _AUTOGRAD, everything)
    _stock("packaged.autograd.gen_annotated_fn_args").gen_annotated(*_YAML, _folder("testing/_internal"), _AUTOGRAD)
    _stock("gen_functionalization_type").gen_functionalization_view_meta_classes(
        *_YAML, everything, _folder("csrc/functionalization"), f"{_ATEN}/templates"
    )
    _stock("gen_lazy_tensor").run_gen_lazy_tensor(
        _ATEN,
        f"{_ATEN}/native/ts_native_functions.yaml",
        _folder("csrc/lazy"),
        dry_run=False,
        impl_path="torch/csrc/lazy/ts_backend/ts_native_functions.cpp",
        node_base="TsNode",
        node_base_hdr="torch/csrc/lazy/ts_backend/ts_node.h",
        lazy_ir_generator=_stock("dest.lazy_ir").GenTSLazyIR,
        build_in_tree=True,
        per_operator_headers=True,
        gen_forced_fallback_code=True,
    )


if __name__ == "__main__":
    main()
