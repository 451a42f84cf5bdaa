"""`generate-code`, and the flags that it shares with `autograd`. tests/aten/ tests its lazy backend."""

import re
import subprocess
import sys

import pytest

from tests.aten_bindings.inputs import small_tree
from tests.support.trees import contents, differences
from torchgen_lib.cli import generate_code
from torchgen_lib.cli.main import main

SCHEMAS = [
    "bend(Tensor self) -> Tensor",
    "bend_(Tensor(a!) self) -> Tensor(a!)",
    "_foreach_bend(Tensor[] self) -> Tensor[]",
    "mix.Tensor(Tensor self, Tensor other) -> Tensor",
    "mix.Scalar(Tensor self, Scalar other) -> Tensor",
    "t(Tensor(a) self) -> Tensor(a)",
    "t_copy(Tensor self) -> Tensor",
]
ENTRY = "- func: {}\n  device_check: NoCheck\n  dispatch:\n    CPU: kernel{}\n"
OPERATORS = "".join(ENTRY.format(schema, n) for n, schema in enumerate(SCHEMAS))
OPERATORS += "  tags: view_copy\n"
DERIVATIVES = "".join(f"- name: {SCHEMAS[n]}\n  self: grad\n" for n in (0, 3, 4, 5))
AUTOGRAD = "torch/csrc/autograd/generated"
ANNOTATED = "torch/testing/_internal/generated/annotated_fn_args.py"
VIEW_METAS = "torch/csrc/functionalization/generated/ViewMetaClassesPythonBinding.cpp"
SELECTION = """\
operators:
  aten::mix.Tensor: {include_all_overloads: false}
  aten::bend: {is_used_for_training: false}
  aten::bend_: {}
"""
TORCHGEN = """\
import sys
from torchgen.packaged.autograd.gen_autograd import SelectiveBuilder, gen_autograd
gen_autograd(*sys.argv[1:5], SelectiveBuilder.from_yaml_path("selection.yaml"), disable_autograd=len(sys.argv) > 5)
"""


@pytest.fixture
def paths(tmp_path, monkeypatch):
    """The arguments of `autograd` and `bindings`, in a small checkout that is the current folder."""
    monkeypatch.chdir(tmp_path)
    return small_tree(tmp_path, OPERATORS, DERIVATIVES)


def with_kernels(folder, file_group):
    text = "".join(path.read_text() for path in folder.glob(f"{file_group}_*.cpp"))
    return set(re.findall(r'm\.impl\("([\w.]+)"', text))


def test_it_writes_the_files_of_autograd_and_bindings_from_one_parse(paths, tmp_path, monkeypatch):
    assert main(["autograd", *paths]) == main(["bindings", *paths]) == 0
    wanted = {f"{AUTOGRAD}/{name}": text for name, text in contents(tmp_path / "out").items()}
    for path in (ANNOTATED, VIEW_METAS):
        wanted[path] = wanted.pop(f"{AUTOGRAD}/{path.rpartition('/')[2]}")

    parses = []
    parse = generate_code.parse_native_yaml
    monkeypatch.setattr(generate_code, "parse_native_yaml", lambda *files: parses.append(files) or parse(*files))
    assert main(["generate-code", "--force_schema_registration", "--gen-dir", "gen"]) == 0
    assert contents(tmp_path / "gen") == wanted
    assert len(parses) == 1


def test_the_folders_are_those_of_generate_code_py(paths, tmp_path):
    assert main(["generate-code", "--install_dir", "installed"]) == 0
    assert {"annotated_fn_args.py", "autograd/generated/Functions.h"} < set(contents(tmp_path / "installed"))
    assert [f"torch/{name}" for name in contents(tmp_path / "torch")] == [VIEW_METAS]


def test_the_subsets_add_up_to_the_whole_and_keep_each_others_files(paths, tmp_path):
    assert main(["generate-code", "--gen-dir", "whole"]) == 0
    added = []
    for subset in ("python", "pybindings", "libtorch"):
        before = set(contents(tmp_path / "parts"))
        assert main(["generate-code", "--gen-dir", "parts", "--subset", subset]) == 0
        added.append(set(contents(tmp_path / "parts")) - before)
    assert added[0] == {ANNOTATED, VIEW_METAS}
    assert all(name.startswith(f"{AUTOGRAD}/python_") for name in added[1])
    assert contents(tmp_path / "parts") == contents(tmp_path / "whole")


def test_a_list_selects_every_overload_of_its_names(paths, tmp_path):
    (tmp_path / "list.yaml").write_text("- aten::mix.Tensor\n")
    assert main(["generate-code", "--selected-op-list-path", "list.yaml"]) == 0
    assert with_kernels(tmp_path / AUTOGRAD, "VariableType") == {"mix.Tensor", "mix.Scalar"}
    assert len(with_kernels(tmp_path / AUTOGRAD, "TraceType")) == len(SCHEMAS)
    assert "t_ViewMeta" not in (tmp_path / VIEW_METAS).read_text()
    assert main(["generate-code"]) == 0
    assert "t_ViewMeta" in (tmp_path / VIEW_METAS).read_text()


def test_an_operator_that_is_not_for_training_gets_no_kernel(paths, tmp_path):
    (tmp_path / "selection.yaml").write_text(SELECTION)
    assert main(["generate-code", "--operators_yaml_path", "selection.yaml"]) == 0
    assert with_kernels(tmp_path / AUTOGRAD, "VariableType") == {"mix.Tensor", "bend_"}
    assert with_kernels(tmp_path / AUTOGRAD, "ADInplaceOrViewType") == {"bend_"}


@pytest.mark.reference
@pytest.mark.parametrize("flags", [[], ["--disable-autograd"]])
def test_a_selection_leaves_what_it_leaves_in_torchgen(flags, paths, tmp_path):
    (tmp_path / "selection.yaml").write_text(SELECTION)
    ours, theirs = tmp_path / "out", tmp_path / "theirs"
    subprocess.run([sys.executable, "-c", TORCHGEN, *paths[:2], theirs, paths[3], *flags], check=True)
    (theirs / "templates/VariableType.cpp").unlink(missing_ok=True)
    assert main(["autograd", *paths, "--selection", "selection.yaml", *flags]) == 0
    assert set(contents(ours)) == {name for name in contents(theirs) if "Everything" not in name}
    different, count = differences(theirs, ours)
    assert different == []
    assert count > 20
    assert ("VariableType.h" in contents(ours)) == (not flags)


def test_a_misspelt_name_is_refused_and_nothing_is_written(paths, tmp_path, capsys):
    (tmp_path / "list.yaml").write_text("- aten::bedn\n")
    assert main(["generate-code", "--selected-op-list-path", "list.yaml"]) == 1
    assert "list.yaml:1:3: error: " in capsys.readouterr().err
    assert not (tmp_path / "torch").exists()


def test_outside_a_checkout_it_says_where_to_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["generate-code"]) == 1
    assert "run this in the root of PyTorch's source" in capsys.readouterr().err
