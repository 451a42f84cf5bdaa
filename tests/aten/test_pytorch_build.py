"""Every generator call of PyTorch's CMake build, made with our commands, gives the files that the build expects."""

import argparse
import os
import re
import subprocess
import sys

import pytest

from benchmarks.pytorch_build.calls import build_calls
from benchmarks.pytorch_build.tree import pytorch_tree
from tests.support.samples import run
from tests.support.trees import ROOT, SITE, contents, other_torch, source_tree
from torchgen_lib.cli import aten_flags

OTHER_VERSIONS = [pytest.param(version, marks=pytest.mark.slow) for version in ("2.14.1", "2.15.0", "2.16.0")]
AUTOGRAD = "csrc/autograd/generated"
MODULES = ("nn", "fft", "linalg", "nested", "sparse", "special")
# The files under torch/ that caffe2/CMakeLists.txt names as outputs, for a build with every platform.
NAMED_BY_CMAKE = {
    *(f"{AUTOGRAD}/{stem}.{kind}" for stem in ("Functions", "ViewFuncs") for kind in ("h", "cpp")),
    *(f"{AUTOGRAD}/{stem}.h" for stem in ("variable_factories", "VariableType")),
    *(f"{AUTOGRAD}/python_{stem}.h" for stem in ("functions", "return_types")),
    *(f"{AUTOGRAD}/{stem}_{number}.cpp" for stem in ("VariableType", "TraceType") for number in range(10)),
    *(f"{AUTOGRAD}/ADInplaceOrViewType_{number}.cpp" for number in range(2)),
    *(f"{AUTOGRAD}/python_functions_{number}.cpp" for number in range(5)),
    *(f"{AUTOGRAD}/python_torch_functions_{number}.cpp" for number in range(3)),
    *(f"{AUTOGRAD}/python_{module}_functions.cpp" for module in MODULES),
    *(f"{AUTOGRAD}/python_{stem}.cpp" for stem in ("variable_methods", "return_types", "enum_tag")),
    *(f"csrc/inductor/aoti_torch/generated/c_shim_{name}.cpp" for name in ("aten", "cpu", "cuda", "mps", "xpu")),
    *(f"csrc/lazy/generated/{stem}.cpp" for stem in ("LazyNativeFunctions", "RegisterLazy", "RegisterAutogradLazy")),
    *(f"csrc/lazy/generated/{stem}.h" for stem in ("LazyNativeFunctions", "LazyIr", "LazyNonNativeIr")),
    "csrc/functionalization/generated/ViewMetaClassesPythonBinding.cpp",
    "testing/_internal/generated/annotated_fn_args.py",
}
PLATFORMS = ("--mps", "--xpu", "--mtia")
PRINT_FLAGS = """
import argparse, sys, torchgen.gen

def print_flags(parser):
    print(*(f"{flag}:{action.nargs}" for flag, action in parser._option_string_actions.items()))
    sys.exit()

argparse.ArgumentParser.parse_args = print_flags
torchgen.gen.main()
"""


def site_of(version):
    return other_torch(version) if version else SITE


def build(generator, root, site):
    """Makes the calls, and returns the files that are new or changed. Each list for CMake is read after its dry run."""
    before = contents(root)
    listed = set()
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, (ROOT, site)))}
    for name, command in build_calls(generator, root, PLATFORMS).items():
        if name == "headers":
            for path in root.glob("build/aten/src/ATen/*.cmake"):
                listed.update(re.findall(rf'"{re.escape(str(root))}/(.*)"', path.read_text()))
        done = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]
        assert generator == "torchgen" or not done.stderr, done.stderr
    return {path for path, data in contents(root).items() if before.get(path) != data}, listed


@pytest.mark.long
@pytest.mark.parametrize("version", [None, *OTHER_VERSIONS])
def test_the_calls_write_what_cmake_expects(version, tmp_path):
    site = site_of(version)
    written, listed = build("ours", pytorch_tree(tmp_path, site), site)
    expected = listed | {"build/torch/headeronly/core/enum_tag.h"} | {f"torch/{path}" for path in NAMED_BY_CMAKE}
    assert len(listed) > 7000
    assert {path for path in written if not path.endswith(".cmake")} == expected


@pytest.mark.slow
def test_a_checkout_that_torchgen_has_built(tmp_path):
    """Ours replaces each of torchgen's files, and leaves the checked-in headers as they are."""
    root = pytorch_tree(tmp_path, SITE)
    theirs, their_lists = build("torchgen", root, SITE)
    files = set(contents(root))
    ours, our_lists = build("ours", root, SITE)
    assert our_lists == their_lists
    assert set(contents(root)) == files and ours <= theirs
    assert {f"torch/{path}" for path in NAMED_BY_CMAKE} <= ours
    # The rest are copies of templates, lists for CMake, and files that no build compiles.
    kept = [path for path in theirs - ours if "Everything" not in path]
    marked = [path for path in kept if b"@generated" in (root / path).read_bytes()]
    assert marked == [f"torch/{AUTOGRAD}/templates/VariableType.cpp"]  # torchgen's own template for the shards.


@pytest.mark.reference
@pytest.mark.parametrize("version", [None, *OTHER_VERSIONS])
def test_aten_takes_every_flag_of_torchgen(version):
    environment = {**os.environ, "PYTHONPATH": str(site_of(version))}
    theirs = set(subprocess.check_output([sys.executable, "-c", PRINT_FLAGS], env=environment, text=True).split())
    parser = argparse.ArgumentParser()
    aten_flags.add_arguments(parser)
    assert len(theirs) > 30
    ours = {f"{flag}:{action.nargs}" for flag, action in parser._option_string_actions.items()}
    # With no part, torchgen's `--generate` does nothing. Ours asks for one.
    assert theirs - ours == {"--generate:*"} and "--generate:+" in ours


def test_a_mobile_build_may_name_vulkan(tmp_path):
    source = source_tree(tmp_path / "aten", "- func: twist(Tensor self) -> Tensor")
    for folder, more in (("with", ["Vulkan"]), ("without", [])):
        assert run("aten", "-s", source, "-d", tmp_path / folder, "--backend_whitelist", "CPU", *more) == 0
    assert contents(tmp_path / "with") == contents(tmp_path / "without")
