"""What we declare and register is what torchgen does. Bodies are tested by running them, in against_stock/."""

import json
import shutil

import pytest

from tests.support.random_operators import random_operators
from tests.support.skips import CORPUS, needs_corpus
from tests.support.trees import (
    ATEN,
    ATEN_IN_WHEEL,
    SITE,
    contents,
    differences,
    other_torch,
    run_aten,
    run_torchgen,
    source_tree,
)

pytestmark = pytest.mark.reference
PER_OPERATOR = "--per-operator-headers"
XPU_OPS = CORPUS / "torch-xpu-ops"
SELECTED = ["aten::add", "aten::empty", "aten::mul.Tensor", "aten::view", "aten::op1x", "aten::op7x.out"]
SELECTION = {
    "operators": {
        **{name: {"is_root_operator": True} for name in SELECTED},
        "aten::sum": {"include_all_overloads": False},
        "aten::op5x": {"include_all_overloads": False},
    }
}
FLAG_SETS = {
    "aggregated": [],
    "selection": [PER_OPERATOR, "--op-selection-yaml-path", "SELECTION"],
    "whitelist": [PER_OPERATOR, "--op_registration_whitelist", *SELECTED],
    "forced-schemas": [PER_OPERATOR, "--op-registration-whitelist", *SELECTED, "--force-schema-registration"],
    "backends": [PER_OPERATOR, "--backend-whitelist", "CPU", "QuantizedCPU"],
    "unregistered": [PER_OPERATOR, "--skip-dispatcher-op-registration"],
    "static": [PER_OPERATOR, "--static-dispatch-backend", "CPU", "QuantizedCPU"],
    "platforms": [PER_OPERATOR, "--mps", "--xpu", "--mtia", "--rocm"],
}


# ATen's hand-written header has these two argument names already, so with torchgen's list it does not compile.
INTERNED_TWICE = [f"missing header: core/aten_interned_strings.h: _(attr, {name})" for name in ("name", "scope")]


def compare(source, folder, flags, at_least, site=SITE, intended=()):
    selection = folder / "selection.yaml"
    selection.write_text(json.dumps(SELECTION))
    flags = [selection if flag == "SELECTION" else flag for flag in flags]
    run_torchgen(source, folder / "theirs", *flags, site=site)
    # The selections serve ATen's file and the random one, so each lacks some of the names.
    selects = selection in flags or SELECTED[0] in flags
    external = ["--external-ops", *SELECTION["operators"]] if selects else []
    assert run_aten(source, folder / "ours", *flags, *external) == 0
    different, count = differences(folder / "theirs", folder / "ours")
    assert different[:10] == list(intended)
    assert count >= at_least
    assert set(contents(folder / "ours")) == {name for name in contents(folder / "theirs") if "Everything" not in name}
    for tree in ("ours", "theirs"):
        shutil.rmtree(folder / tree)


def test_aten(tmp_path):
    compare(ATEN, tmp_path, [PER_OPERATOR], 100_000)


@pytest.mark.slow
@pytest.mark.parametrize("name", FLAG_SETS)
def test_aten_with_flags(name, tmp_path):
    compare(ATEN, tmp_path, FLAG_SETS[name], 60_000)


@pytest.mark.slow
@pytest.mark.parametrize("version", ["2.14.1", "2.15.0", "2.16.0"])
def test_other_versions(version, tmp_path):
    site = other_torch(version)
    compare(site / ATEN_IN_WHEEL, tmp_path, [PER_OPERATOR], 100_000, site)


@pytest.mark.slow
@needs_corpus
def test_torch_xpu_ops(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(XPU_OPS / "native", source / "native", copy_function=shutil.copyfile)
    (source / "templates").symlink_to(ATEN / "templates")
    keys = ["XPU", "SparseXPU", "SparseCsrXPU", "NestedTensorXPU"]
    compare(source, tmp_path, [PER_OPERATOR, "--xpu", "--backend-whitelist", *keys], 30_000)


@pytest.mark.parametrize(("seed", "flags"), list(enumerate([[PER_OPERATOR], [PER_OPERATOR], *FLAG_SETS.values()])))
def test_random_operators(seed, flags, tmp_path):
    source = source_tree(tmp_path / "source", random_operators(seed, 90))
    compare(source, tmp_path, flags, 2_000, intended=INTERNED_TWICE)


def test_cmake_lists(tmp_path):
    source = source_tree(tmp_path / "source", random_operators(0, 18))
    flags = [PER_OPERATOR, "--xpu", "--dry-run", "--generate", "headers", "sources", "--output-dependencies"]
    run_torchgen(source, tmp_path / "out", *flags, tmp_path / "out/all.cmake")
    theirs = contents(tmp_path / "out")
    assert run_aten(source, tmp_path / "out", *flags, tmp_path / "ours/all.cmake") == 0
    ours = contents(tmp_path / "ours")
    assert len(theirs) == 6
    assert {name: text.split() for name, text in ours.items()} == {name: text.split() for name, text in theirs.items()}
