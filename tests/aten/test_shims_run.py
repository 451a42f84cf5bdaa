"""The shims compile, and a model that AOTInductor has compiled runs on them."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.compiler import LINKED, compile_cpp
from tests.support.trees import ATEN, ATEN_IN_WHEEL, other_torch, run_aten
from torchgen_lib.aten.shims.outputs import FOLDER

pytestmark = [pytest.mark.cpp, pytest.mark.slow]
MODEL = Path(__file__).with_name("compiled_model.py")
BINDING = re.compile(r"binding file \S+\.wrapper\.so .* to (\S+) .*symbol `(aoti_torch_cpu_\w+)'")


def generate(aten, folder, devices):
    """Returns one source with the devices' shims. ATen's headers and the shims' own are in `folder` too."""
    flags = ["--per-operator-headers", "--aoti-install-dir", folder / FOLDER, "--update-aoti-c-shim"]
    assert run_aten(aten, folder / "ATen", *flags) == 0
    (folder / "all.cpp").write_text("".join(f"#include <{FOLDER}/c_shim_{device}.cpp>\n" for device in devices))
    return folder / "all.cpp"


def test_a_compiled_model_runs_on_our_shims(tmp_path):
    import torch

    library = tmp_path / "libshims.so"
    source = generate(ATEN, tmp_path, ["cpu", "aten"])
    compile_cpp(source, "-I", tmp_path, "-DAT_PER_OPERATOR_HEADERS", "-Wall", "-Werror", *LINKED, "-o", library)

    def python(*arguments, **variables):
        environment = {**os.environ, "TORCHINDUCTOR_CACHE_DIR": str(tmp_path / "cache"), **variables}
        subprocess.run([sys.executable, MODEL, *arguments], env=environment, check=True)

    package = tmp_path / "model.pt2"
    python("compile", package)
    python("run", package, tmp_path / "stock.pt")
    python("run", package, tmp_path / "ours.pt", library, LD_DEBUG="bindings", LD_DEBUG_OUTPUT=str(tmp_path / "log"))
    torch.testing.assert_close(torch.load(tmp_path / "ours.pt"), torch.load(tmp_path / "stock.pt"), rtol=0, atol=0)

    # The dynamic loader has logged in which library the model found each function.
    bindings = [found for log in tmp_path.glob("log.*") for found in BINDING.findall(log.read_text())]
    print(*sorted(name for _, name in bindings))
    assert {found_in for found_in, _ in bindings} == {str(library)}
    assert len(bindings) >= 12


def test_the_newest_shims_of_every_device_compile(tmp_path):
    """This is also the form without per-operator headers."""
    site = other_torch("2.16.0")
    source = generate(site / ATEN_IN_WHEEL, tmp_path, ["aten", "cpu", "cuda", "mps", "xpu"])
    compile_cpp(source, "-I", tmp_path, "-isystem", site / "torch/include", "-Wall", "-Werror", "-fsyntax-only")
