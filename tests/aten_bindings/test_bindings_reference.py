"""Our bindings say and do what torchgen's do. One version is also run, in against_stock/; the others rely on this."""

import os
import random
import subprocess
import sys
import sysconfig

import pytest

from tests.aten_bindings import facts
from tests.aten_bindings.inputs import AUTOGRAD_IN_WHEEL, arguments, small_tree
from tests.support.compiler import compile_cpp
from tests.support.trees import ATEN_IN_WHEEL, ROOT, SITE, contents, other_torch, run_aten
from torchgen_lib.cli.main import main

VIEW_METAS = "ViewMetaClassesPythonBinding.cpp"
TYPES = ("Tensor", "Tensor?", "Tensor[]", "Scalar", "Scalar?", "int", "int?", "int[]", "SymInt", "SymInt[]", "float")


def run_torchgen(paths, site=SITE):
    command = [sys.executable, "-m", "benchmarks.torchgen_bindings", *paths]
    subprocess.run(command, env={**os.environ, "PYTHONPATH": os.pathsep.join([str(site), str(ROOT)])}, check=True)


def assert_same_functions(theirs, ours):
    """Returns how many calls were compared."""
    count = 0
    for pattern in facts.NAMESPACE_FILES:
        assert facts.method_table(ours, pattern) == facts.method_table(theirs, pattern)
        wanted, found = facts.torchgen_functions(theirs, pattern), facts.our_functions(ours, pattern)
        assert found.keys() == wanted.keys()
        for name, function in wanted.items():
            assert found[name] == function, name
            count += len(function.calls)
    return count


@pytest.mark.reference
@pytest.mark.parametrize(
    "version", ["installed", *(pytest.param(v, marks=pytest.mark.slow) for v in ("2.14.1", "2.15.0", "2.16.0"))]
)
def test_against_torchgen(version, tmp_path):
    site = SITE if version == "installed" else other_torch(version)
    aten, autograd = site / ATEN_IN_WHEEL, site / AUTOGRAD_IN_WHEEL
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    run_torchgen(arguments(aten, theirs, autograd), site)
    assert main(["bindings", *arguments(aten, ours, autograd)]) == 0

    assert set(contents(ours)) == {name for name in contents(theirs) if "Everything" not in name}
    assert assert_same_functions(theirs, ours) > 2500
    for read, least in ((facts.node_attributes, 600), (facts.named_tuples, 80), (facts.annotated_arguments, 1600)):
        wanted = read(theirs)
        assert len(wanted) > least
        assert read(ours) == wanted
    assert facts.statements(ours / "python_enum_tag.cpp") == facts.statements(theirs / "python_enum_tag.cpp")
    assert facts.view_metas(ours) == facts.view_metas(theirs) != []

    # A tree that torchgen has built is taken over, although several of its files have no mark.
    assert main(["bindings", *arguments(aten, theirs, autograd)]) == 0
    assert contents(ours).items() <= contents(theirs).items()


@pytest.mark.reference
def test_random_overloads_are_tried_in_torchgens_order(tmp_path):
    rng = random.Random(5)
    entries = []
    for number in range(60):
        types = rng.sample(TYPES, 4)
        pairs = sorted({(rng.choice(types), rng.choice(types)) for _ in range(7)})
        rng.shuffle(pairs)
        for overload, (first, second) in enumerate(pairs):
            entries.append(f"- func: f{number}.o{overload}(Tensor self, {first} a, {second} b) -> Tensor")
            entries.append("  variants: function, method")
    paths = small_tree(tmp_path, "\n".join(entries) + "\n")
    assert main(["bindings", *paths]) == 0
    run_torchgen([*paths[:2], tmp_path / "theirs", paths[3]])
    assert assert_same_functions(tmp_path / "theirs", tmp_path / "out") > 600
    functions = facts.our_functions(tmp_path / "out", facts.NAMESPACE_FILES[0]).values()
    assert sum(f.signatures != sorted(f.signatures) for f in functions) > 20


def test_the_comparison_sees_swapped_arguments(tmp_path):
    assert main(["bindings", *small_tree(tmp_path, "- func: mix(Tensor a, Tensor b) -> Tensor\n")]) == 0
    before = facts.our_functions(tmp_path / "out", facts.NAMESPACE_FILES[0])
    for path in (tmp_path / "out").glob(facts.NAMESPACE_FILES[0]):
        path.write_text(path.read_text().replace("mix::call, 0, 1)", "mix::call, 1, 0)"))
    after = facts.our_functions(tmp_path / "out", facts.NAMESPACE_FILES[0])
    assert before["mix"].calls[0].sources == ("tensor(0)", "tensor(1)")
    assert after["mix"].calls[0].sources == ("tensor(1)", "tensor(0)")


@pytest.mark.cpp
@pytest.mark.slow
def test_the_newest_versions_bindings_are_valid_cpp(tmp_path):
    site = other_torch("2.16.0")
    aten, out = site / ATEN_IN_WHEEL, tmp_path / "torch/csrc/autograd/generated"
    assert main(["bindings", *arguments(aten, out, site / AUTOGRAD_IN_WHEEL)]) == 0
    # The wheel lacks ViewMetaClasses.h.
    assert run_aten(aten, tmp_path / "all", "--generate", "sources", "--backend-whitelist", "CPU") == 0
    (tmp_path / "ATen").mkdir()
    (tmp_path / "all/ViewMetaClasses.h").rename(tmp_path / "ATen/ViewMetaClasses.h")

    include = site / "torch/include"
    flags = ["-fsyntax-only", "-DAT_PER_OPERATOR_HEADERS", "-I", tmp_path]
    for folder in (include, include / "torch/csrc/api/include", sysconfig.get_path("include")):
        flags += ["-isystem", folder]
    for name in ("torch_functions_0", "variable_methods", "functions_0", "return_types"):
        compile_cpp(out / f"python_{name}.cpp", *flags)
    compile_cpp(out / VIEW_METAS, *flags)
