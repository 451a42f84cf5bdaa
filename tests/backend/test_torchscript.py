"""PyTorch's own lazy backend, as `generate-code` writes it: beside the wheel's headers, and run in its place."""

import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.pytorch_build.tree import LAZY, declared_kernels, declared_nodes, pytorch_tree
from tests.support.compiler import LINKED, compile_cpp
from tests.support.trees import ROOT, SITE
from torchgen_lib.cli.lazy_torchscript import torchscript_backend
from torchgen_lib.cli.writing import write_generated

STOCK = SITE / "torch/include" / LAZY / "generated"
# This header is written by hand, and builds the nodes of `non_native`.
SOURCE = f"""
#include <{LAZY}/ts_backend/ir_builder.h>
#include <{LAZY}/generated/LazyNativeFunctions.cpp>
#include <{LAZY}/generated/RegisterLazy.cpp>
#include <{LAZY}/generated/RegisterAutogradLazy.cpp>
extern "C" __attribute__((visibility("default"))) void register_kernels() {{
  at::RegisterTorchScriptLazyNativeFunctions();
  at::RegisterTorchScriptAutogradLazyNativeFunctions();
}}
"""


@pytest.fixture
def generated(aten, tmp_path, monkeypatch):
    monkeypatch.chdir(pytorch_tree(tmp_path, SITE))
    write_generated(torchscript_backend(aten, "aten/src/ATen", f"{LAZY}/generated", per_operator_headers=True))
    return tmp_path / LAZY / "generated"


@pytest.mark.long
def test_it_has_the_wheels_kernels_and_nodes(generated):
    for read, name in ((declared_kernels, "LazyNativeFunctions.h"), (declared_nodes, "LazyIr.h")):
        assert len(read(STOCK / name)) > 150
        assert read(generated / name) == read(STOCK / name)


@pytest.mark.cpp
@pytest.mark.slow
def test_it_gives_the_results_of_the_wheels_backend(generated, tmp_path):
    (tmp_path / "all.cpp").write_text(SOURCE)
    (tmp_path / LAZY / "core/shape_inference.h").unlink()  # To `#pragma once`, this copy is a second header.
    compile_cpp("all.cpp", "-I.", "-DAT_PER_OPERATOR_HEADERS", "-c", "-fPIC", "-fvisibility-inlines-hidden")
    # The kernels that PyTorch writes by hand are in the wheel's library, which does not export them.
    with open("stubs.s", "w") as stubs:
        command = [sys.executable, ROOT / "tests/aten/against_stock/jump_stubs.py", "nm", "all.o"]
        subprocess.run(command, stdout=stubs, check=True)
    compile_cpp("all.o", "stubs.s", *LINKED, "-Wl,-Bsymbolic", "-o", "backend.so")
    script = Path(__file__).with_name("torchscript_checks.py")
    subprocess.run([sys.executable, script, tmp_path], cwd=ROOT, check=True)
