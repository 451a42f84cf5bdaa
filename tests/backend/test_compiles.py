"""Backend output that examples/backend does not build is valid C++."""

import os
import subprocess

import pytest
import yaml

from tests.support.skips import CORPUS, needs_corpus
from tests.support.trees import SITE
from torchgen_lib.cli.main import main

pytestmark = [pytest.mark.cpp, pytest.mark.slow]


def check(source, folder, *flags):
    """Generates, and compiles each source. Returns their text."""
    assert main(["backend", "-s", str(source), "-o", str(folder), *flags]) == 0
    paths = list(folder.glob("*.cpp"))
    for path in paths:
        command = [os.environ.get("CXX", "g++"), "-std=c++20", "-fsyntax-only", "-Wall", "-Werror", path]
        done = subprocess.run([*command, "-isystem", SITE / "torch/include"], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[:4000]
    return "".join(path.read_text() for path in paths)


@needs_corpus
@pytest.mark.parametrize("source", ["xla/xla_native_functions.yaml", "torch-rbln/native/native_functions.yaml"])
def test_a_real_backend(source, tmp_path):
    assert check(CORPUS / source, tmp_path).count("m.impl(") > 50


@needs_corpus
def test_a_real_overlay_that_names_atens_kernels(tmp_path):
    source = CORPUS / "torch-xpu-ops/native/native_functions.yaml"
    assert "at::native::structured_acos_out" in check(source, tmp_path, "--skip-unknown")


def test_every_structured_operator(aten, tmp_path):
    names = [str(group.out.func.name) for group in aten.groups if group.structured]
    source = tmp_path / "all.yaml"
    source.write_text(yaml.safe_dump({"backend": "PrivateUse1", "cpp_namespace": "mine", "structured": names}))
    assert check(source, tmp_path, "--per-operator-headers").count("m.impl(") > 2 * len(names) > 500


@pytest.mark.parametrize("key", ["XPU", "CUDA"])
def test_a_key_that_aten_knows_allocates_through_the_dispatcher_too(key, tmp_path):
    source = tmp_path / "b.yaml"
    lists = {"structured": ["neg"], "supported": ["empty.memory_format"], "device_guard": True}
    source.write_text(yaml.safe_dump({"backend": key, "cpp_namespace": "mine", **lists}))
    assert "return at::empty(" in check(source, tmp_path, "--per-operator-headers")


def test_every_operator_that_aten_decomposes(aten, tmp_path):
    functions = [f for f in aten.native_functions if f.decomposes]
    source = tmp_path / "all.yaml"
    keys = {"backend": "PrivateUse1", "cpp_namespace": "mine", "supported": [str(f.func.name) for f in functions]}
    source.write_text(yaml.safe_dump(keys))
    assert check(source, tmp_path, "--per-operator-headers").count("(m, c10::DispatchKey::AutogradPrivateUse1") > 650
