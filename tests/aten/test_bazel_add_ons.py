"""The rules for the Python bindings and AOTInductor's shims: their steps alone, and under Bazel and Buck2."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from benchmarks.edits_of_yaml import BINDING_EDITS
from tests.aten.test_bazel_plan import execute, plan
from tests.rules.test_buck import buck, torch_cell  # noqa: F401
from tests.support.bazel.workspace import KEYS, MODULE, OPERATORS, ROOT, SHARDS, build_file, workspace_in
from tests.support.bazel.workspace import TAGS as FEW_TAGS
from tests.support.trees import ATEN, TAGS, contents, source_tree
from torchgen_lib.cli.build_steps import main as build
from torchgen_lib.cli.main import main

AUTOGRAD = ATEN.parent / "autograd"
BINDINGS_PLAN = execute(ROOT / "rules/private/aten_bindings/plan.bzl")["BINDINGS_PLAN"]
plan_autograd = execute(ROOT / "rules/private/aten_autograd/plan.bzl")["plan_autograd"]
AUTOGRAD_PLAN = plan_autograd(SimpleNamespace(autograd_shards={}))
plan_shims = execute(ROOT / "rules/private/aten_shims/plan.bzl")["plan_shims"]

FALLBACK_OPS = """\
inductor_fallback_ops = {"aten.blend.default": {}, "aten.jitter.default": {}}
aten_shimified_ops = {"aten.smooth.default": {}}
"""
DERIVATIVES = "- name: smooth(Tensor self) -> Tensor\n  self: grad * self\n"
INPUTS = {"derivatives.yaml": DERIVATIVES, "deprecated.yaml": "[]\n", "fallback_ops.py": FALLBACK_OPS}
ADD_ONS = {"python_bindings": True, "derivatives": "derivatives.yaml", "deprecated": "deprecated.yaml"}
ADD_ONS |= {"aoti_shims": True, "aoti_fallback_ops": "fallback_ops.py", "aoti_headers": []}


def run_step(step, folder, operators, *flags):
    """Returns the files that a step writes for these operators."""
    folder.mkdir(exist_ok=True)
    (folder / "ops.yaml").write_text(operators)
    inputs = ["--native-functions", folder / "ops.yaml", "--tags", TAGS, "--templates", ATEN / "templates"]
    assert build.main(list(map(str, [step, *inputs, *plan().arguments, *flags, "-d", folder / "out"]))) == 0
    return contents(folder / "out")


def bindings(folder, operators, derivatives="[]\n"):
    folder.mkdir()
    (folder / "derivatives.yaml").write_text(derivatives)
    (folder / "deprecated.yaml").write_text("[]\n")
    flags = ["--derivatives", folder / "derivatives.yaml", "--deprecated", folder / "deprecated.yaml"]
    return run_step("bindings", folder, operators, *flags, "--autograd-templates", AUTOGRAD / "templates")


def shims(folder, operators, listed, *flags):
    folder.mkdir()
    (folder / "fallback_ops.py").write_text(listed)
    arguments = plan_shims(SimpleNamespace(aoti_shards={}), plan()).files.arguments
    return run_step("shims", folder, operators, "--fallback-ops", folder / "fallback_ops.py", *arguments, *flags)


def recompiled(before, after):
    """A source is compiled again if its text changes, or the slice of its header set."""
    changed = [path for path in before if before[path] != after[path]]
    return sorted({re.split(r"[/.]", path)[1] for path in changed if path.startswith(("src/", "slices/"))})


SOME_OPERATORS = OPERATORS + "\n- func: poisson(Tensor self) -> Tensor\n  dispatch:\n    CPU: _s_poisson_cpu\n"
SOME_OPERATORS += "\n- func: ones(SymInt[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, "
SOME_OPERATORS += "bool? pin_memory=None) -> Tensor\n  dispatch:\n    CompositeExplicitAutograd: ones\n"
SOME_OPERATORS += "".join(f"\n- func: more{number}(Tensor self) -> (Tensor x, Tensor y)\n" for number in range(20))


@pytest.mark.parametrize("name", BINDING_EDITS)
def test_an_edit_recompiles_few_bindings(name, tmp_path):
    """Without Bazel, and on a few operators. `benchmarks/bindings/edits.py` has the real thing."""
    edit = BINDING_EDITS[name]
    before, after = bindings(tmp_path / "old", SOME_OPERATORS), bindings(tmp_path / "new", edit.apply(SOME_OPERATORS))
    assert len(recompiled(before, after)) == edit.budget


def test_a_new_function_with_a_derivative_recompiles_its_shard_and_the_nodes(tmp_path):
    function = "\n- func: glorp(Tensor self) -> Tensor\n  dispatch:\n    CPU: glorp\n"
    before = bindings(tmp_path / "old", SOME_OPERATORS, DERIVATIVES)
    after = bindings(tmp_path / "new", SOME_OPERATORS + function, DERIVATIVES + DERIVATIVES.replace("smooth", "glorp"))
    assert [name[:-1] for name in recompiled(before, after)] == ["python_functions_", "python_torch_functions_"]


def test_a_new_shim_recompiles_one_shard(tmp_path):
    more = FALLBACK_OPS.replace("{}}", '{}, "aten.poisson.default": {}}', 1)
    before, after = shims(tmp_path / "old", SOME_OPERATORS, FALLBACK_OPS), shims(tmp_path / "new", SOME_OPERATORS, more)
    assert [name[:-1] for name in recompiled(before, after)] == ["c_shim_cpu_"]


def test_a_header_that_is_not_checked_gets_a_warning(tmp_path, capsys):
    files = shims(tmp_path / "off", OPERATORS, FALLBACK_OPS)
    assert capsys.readouterr().err == ""
    (header,) = (tmp_path / "off/out" / path for path in files if path.endswith("c_shim_cpu.h"))
    shims(tmp_path / "one", OPERATORS, FALLBACK_OPS, "--checked-in", header)
    assert sorted(re.findall(r"has no (\S+),", capsys.readouterr().err)) == ["c_shim_aten.h", "c_shim_cuda.h"]


def test_the_rules_compile_every_source_of_the_bindings(tmp_path):
    files = bindings(tmp_path / "step", SOME_OPERATORS, DERIVATIVES)
    assert {path for path in files if path.startswith("src/")} == {f"src/{name}.cpp" for name in BINDINGS_PLAN.sources}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    with workspace_in(tmp_path_factory.mktemp("add_ons"), {"MODULE.bazel": MODULE}) as made:
        yield made


def add_package(workspace, name, macro="aten_sources", **attributes):
    workspace.add_package(name, build_file(macro, **ADD_ONS | attributes))
    for file, text in INPUTS.items():
        workspace.write(f"{name}/{file}", text)
    return workspace.root / name


@pytest.mark.cpp
def test_the_bindings_equal_the_command_lines(workspace, tmp_path):
    package = add_package(workspace, "same")
    workspace.build("//same:ops_bindings")
    (package / "templates").symlink_to(AUTOGRAD / "templates")
    operators = source_tree(tmp_path / "ATen", OPERATORS) / "native/native_functions.yaml"
    assert main(["bindings", *map(str, (operators, package / "tags.yaml", tmp_path / "out", package))]) == 0
    expected = contents(tmp_path / "out")
    built = contents(workspace.root / "bazel-bin/same/ops/bindings")
    built = {path.rpartition("/")[2]: data for path, data in built.items() if not path.startswith("slices/")}
    assert {"annotated_fn_args.py", "python_functions.h", "python_variable_methods.cpp"} <= built.keys()
    assert [name for name, data in built.items() if data != expected[name]] == []


@pytest.mark.cpp
def test_a_change_of_the_shims_abi_fails_the_build(workspace):
    add_package(workspace, "abi")
    workspace.build("//abi:ops_shims")
    header = workspace.root / "bazel-bin/abi/ops/shims/include/torch/csrc/inductor/aoti_torch/generated/c_shim_cpu.h"
    workspace.write("abi/c_shim_cpu.h", header.read_text())
    add_package(workspace, "abi", aoti_headers=["c_shim_cpu.h"])
    workspace.build("//abi:ops_shims")

    workspace.write("abi/ops.yaml", OPERATORS.replace("int seed", "float seed"))
    message = workspace.fail("//abi:ops_shims")
    assert re.search(r"abi/c_shim_cpu.h:\d+:\d+: error: aoti_torch_cpu_jitter would change", message)
    assert "`aoti_headers = []` turns the check off" in message

    # The wheel's headers are checked unless others are given.
    add_package(workspace, "abi", aoti_headers=None)
    assert "aoti_torch_cpu_addmm_out would no longer be defined" in workspace.fail("//abi:ops_shims")


@pytest.mark.cpp
@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ({"python_bindings": False}, "`deprecated` needs `python_bindings = True`"),
        ({"aoti_shims": "yes"}, "`aoti_shims` must be True or False"),
        ({"aoti_shards": {"MPS": 2}}, '`aoti_shards` has "MPS", which is not one of'),
    ],
    ids=["off", "switch", "shards"],
)
def test_a_wrong_attribute_fails_before_anything_runs(workspace, attributes, expected):
    add_package(workspace, "wrong", **attributes)
    assert expected in workspace.fail("--nobuild", "//wrong:ops")


BUCK_ATTRIBUTES = {"name": "ops", "native_functions": "ops.yaml", "tags_yaml": "tags.yaml", "ufuncs": []}
BUCK_ATTRIBUTES |= {"dispatch_keys": KEYS, "shards": SHARDS, **ADD_ONS}
BUCK_FILES = {"ops.yaml": OPERATORS, "tags.yaml": FEW_TAGS, **INPUTS}


@pytest.mark.cpp
@pytest.mark.parametrize("add_on", ["bindings", "shims"])
def test_buck2s_files_equal_bazels(workspace, buck, add_on):  # noqa: F811
    add_package(workspace, "same")
    workspace.build(f"//same:ops_{add_on}")
    expected = contents(workspace.root / "bazel-bin/same/ops" / add_on)
    built = contents(buck("aten_sources", BUCK_ATTRIBUTES, BUCK_FILES).build(f"//p:ops_{add_on}"))
    assert built == {path: data for path, data in expected.items() if not path.startswith("slices/")} != {}


def test_under_buck2_each_compile_has_its_own_header_set(buck):  # noqa: F811
    attributes = BUCK_ATTRIBUTES | {"python_headers": ":python"}
    builder = buck("aten_library", attributes, BUCK_FILES, 'cxx_library(name = "python")\n')
    libraries = [builder.target(f"//p:ops_{name}/compile") for name in ("autograd", "bindings", "shims_CPU")]
    commands = [words for library in libraries for words in builder.compile_commands(library)]
    assert len(commands) == len(AUTOGRAD_PLAN.sources) + len(BINDINGS_PLAN.sources) + 2
    for *flags, source in commands:
        own, core = (Path(flag[2:]) for flag in flags if flag.startswith("-I"))
        assert (own.name, core.name) == (source.stem, "core_headers")
        for header in re.findall(r"#include <(ATen/ops/\w+_(?:ops|dispatch)\.h)>", source.read_text()):
            assert (own / header).exists() or (core / header).exists()


def test_buck2_checks_the_wheels_shim_headers_by_default(buck):  # noqa: F811
    builder = buck("aten_sources", BUCK_ATTRIBUTES | {"aoti_headers": None}, BUCK_FILES)
    with pytest.raises(AssertionError, match="the shims' ABI would change"):
        builder.build("//p:ops_shims")
