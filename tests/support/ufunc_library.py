"""Builds one library with the ufuncs of tests/library/ufuncs and random ones, for `value_checks.py`."""

import json
import re
import shlex

import pytest

from tests.support import random_ufuncs
from tests.support.built_library import NINJA, STRICT_FLAGS, run
from tests.support.libraries import run_command, write_files
from tests.support.trees import ROOT
from torchgen_lib.building.torch_files import package_folder

CHECKS = ROOT / "tests/library/ufuncs"
# Only the loops need the default flags. The other sources take a third of the time without optimisation.
_COMPILER = 'case "$*" in *_ufunc.cpp*) exec "$@";; *) exec "$@" -O0;; esac'


def includes(build):
    return ["-I", build / "include", "-isystem", f"{package_folder('torch')}/include"]


def transcendental_functions():
    """Returns the names of those that the ufunc `curve` calls."""
    names = re.findall(r"offer\((\w+)\(", (CHECKS / "edges.h").read_text())
    assert len(names) == 23
    return names


def build_ufuncs(root, ufuncs, compiler, *flags):
    """Builds in `root`, and returns the build's folder. The reference is always compiled for this machine."""
    files = {
        "ops.yaml": (CHECKS / "edges.yaml").read_text() + random_ufuncs.operator_file(ufuncs),
        "edges.h": (CHECKS / "edges.h").read_text(),
        "random.h": random_ufuncs.header(ufuncs, "myops"),
        "reference.cpp": '#include "random.h"\n' + random_ufuncs.reference_source(ufuncs, "myops"),
    }
    source, build = write_files(root / "source", files), root / "build"
    (root / "compiler").write_text(_COMPILER)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CXX", shlex.join(["sh", str(root / "compiler"), *compiler]))
        assert run_command("ninja", source, build, *STRICT_FLAGS, *flags) == 0
    run(NINJA, "-C", build, "generated")
    run(NINJA, "-C", build, "-j2", "libmyops.so")
    options = ["-std=c++20", "-O0", "-fwrapv", "-ffp-contract=off", "-shared", "-fPIC", *includes(build)]
    run("c++", *options, source / "reference.cpp", "-o", build / "reference.so")
    (build / "random.json").write_text(json.dumps(ufuncs))
    return build
