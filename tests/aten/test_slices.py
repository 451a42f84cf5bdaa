"""The build rules' steps give the command line's files, and an edit reaches only the slices that it must."""

import os
import subprocess
import sys

import pytest

from tests.support.random_operators import random_operators
from tests.support.trees import ATEN, ROOT, contents, run_aten, source_tree
from torchgen_lib.aten.layout import SOURCE_GROUPS
from torchgen_lib.cli.build_steps import main as build
from torchgen_lib.model.dispatch import ATEN_KEYS

SHARDED = [*(key.name for key in ATEN_KEYS.values() if not key.opt_in), *SOURCE_GROUPS]
OPERATORS = random_operators(3, 45)
UFUNCS = [f"op{i}x" for i in range(7, 45, 9)]
TEMPLATES = ["--templates", str(ATEN / "templates")]


def plan_command(source, output, ufuncs, *flags):
    native = source / "native"
    arguments = ["plan", "--native-functions", native / "native_functions.yaml", "--tags", native / "tags.yaml"]
    arguments += [word for name in (*SHARDED, "headers") for word in ("--shards", f"{name}=3")]
    arguments += [word for name in ufuncs for word in ("--ufunc", name)]
    return [*map(str, arguments), *TEMPLATES, "-d", str(output), *flags]


def slices(folder, operators):
    assert build.main(plan_command(source_tree(folder / "source", operators), folder / "slices", UFUNCS)) == 0
    return contents(folder / "slices")


@pytest.mark.parametrize("static", [[], ["--static-dispatch-backend", "QuantizedCPU"]], ids=["dynamic", "static"])
@pytest.mark.parametrize("real", [False, pytest.param(True, marks=pytest.mark.reference)], ids=["random", "aten"])
def test_slices_give_the_command_lines_files(real, static, tmp_path):
    source = ATEN if real else source_tree(tmp_path / "source", OPERATORS)
    assert run_aten(source, tmp_path / "cli", "--per-operator-headers", "--shards", "3", *static) == 0
    expected = {os.path.basename(path): data for path, data in contents(tmp_path / "cli").items() if "XPU" not in path}
    assert build.main(plan_command(source, tmp_path / "slices", ["add"] if real else UFUNCS, *static)) == 0

    sources = {os.path.splitext(name)[0]: name for name in expected if not name.endswith(".h")}
    found = set()
    for piece in (tmp_path / "slices").iterdir():
        output = tmp_path / "build" / piece.stem
        assert build.main(["headers", str(piece), *TEMPLATES, "-d", str(output)]) == 0
        if piece.stem in sources:
            assert build.main(["source", str(piece), *TEMPLATES, "-o", str(output / sources[piece.stem])]) == 0
        for path, data in contents(output).items():
            assert data == expected[os.path.basename(path)], f"{path} of {piece.stem}"
            found.add(os.path.basename(path))
    assert found == expected.keys()


def changed_file_groups(tmp_path, before, after):
    old, new = slices(tmp_path / "old", OPERATORS + before), slices(tmp_path / "new", OPERATORS + after)
    return sorted(name.removesuffix(".json").rstrip("0123456789").rstrip("_") for name in old if old[name] != new[name])


EDITED = "- func: edited(Tensor self) -> Tensor\n  dispatch:\n    CPU: on_cpu\n    CUDA: on_cuda\n"


@pytest.mark.parametrize(
    ("after", "file_groups"),
    [
        ("\n# A comment.\n" + EDITED.replace("Tensor self", " Tensor  self"), []),
        (EDITED.replace("on_cpu", "renamed"), ["RegisterCPU", "native_headers"]),
        (EDITED + "  tags: pointwise\n", ["RegisterSchema"]),
        (EDITED + "  python_module: nn\n", ["Declarations"]),
    ],
    ids=["comment", "kernel", "tag", "module"],
)
def test_an_edit_changes_few_slices(after, file_groups, tmp_path):
    assert changed_file_groups(tmp_path, EDITED, after) == file_groups


def test_a_new_function_leaves_the_core_headers_alone(tmp_path):
    assert changed_file_groups(tmp_path, "", EDITED) == [
        *("ATenOpList", "Declarations", "Operators", "RegisterCPU", "RegisterCUDA", "RegisterSchema"),
        *("headers", "native_headers", "umbrella_headers"),
    ]


def test_the_order_of_operators_changes_no_slice(tmp_path):
    other = EDITED.replace("edited", "other")
    assert changed_file_groups(tmp_path, EDITED + other, other + EDITED) == []


def test_slices_do_not_depend_on_the_hash_seed_and_a_shard_needs_no_package(tmp_path):
    source = source_tree(tmp_path / "source", OPERATORS)
    program = f"import sys; sys.path.append({str(ROOT)!r})\n"
    program += "from torchgen_lib.cli.build_steps.main import main; sys.exit(main())"
    for seed in "12":
        command = [sys.executable, "-c", program, *plan_command(source, tmp_path / seed, UFUNCS)]
        subprocess.run(command, env={**os.environ, "PYTHONHASHSEED": seed}, check=True)
    assert contents(tmp_path / "1") == contents(tmp_path / "2")
    step = ["source", tmp_path / "1/RegisterCPU_0.json", *TEMPLATES, "-o", tmp_path / "shard.cpp"]
    subprocess.run([sys.executable, "-I", "-S", "-B", "-c", program, *step], check=True)
    assert "TORCH_LIBRARY_IMPL(aten, CPU, m)" in (tmp_path / "shard.cpp").read_text()
