"""The mistakes that only an entry for one of ATen's operators can have, and those in a call of `autograd`."""

import pytest

from tests.support.trees import SITE, source_tree
from torchgen_lib.cli.main import main

SCHEMAS = [
    "bend(Tensor self) -> Tensor",
    "bend_(Tensor(a!) self) -> Tensor(a!)",
    "mix.Tensor(Tensor self, Tensor other) -> Tensor",
    "mix.Scalar(Tensor self, Scalar other) -> Tensor",
    "mixer(Tensor self) -> Tensor",
    "join(Tensor[] parts) -> Tensor",
    "_foreach_bend(Tensor[] self) -> Tensor[]",
    "argmax(Tensor self) -> Tensor",
]
OPERATORS = "".join(f"- func: {schema}\n  dispatch:\n    CPU: kernel{n}\n" for n, schema in enumerate(SCHEMAS))


@pytest.fixture
def paths(tmp_path):
    def write(derivatives):
        native = source_tree(tmp_path / "aten", OPERATORS) / "native"
        folder = tmp_path / "autograd"
        folder.mkdir()
        (folder / "derivatives.yaml").write_text(derivatives)
        (folder / "templates").symlink_to(SITE / "torchgen/packaged/autograd/templates")
        return [
            str(path) for path in (native / "native_functions.yaml", native / "tags.yaml", tmp_path / "out", folder)
        ]

    return write


@pytest.mark.parametrize(
    ("derivatives", "place", "message"),
    [
        ("- name: mix(Tensor self, Scalar other) -> Tensor", "1:9", "did you mean 'mix.Scalar'?"),
        ("- name: bend_\n  self: grad\n  result: self_t.mul_(self_p)", "3:23", "`original_self_p` for the old"),
        ("- name: bend\n  self: grad\n  result: self_t * original_self_p", "3:20", "write `self_p`"),
        ("- name: join\n  parts: split(grad)\n  result: join(parts_t)", "3:16", "pass the list `parts`"),
        ("- name: _foreach_bend\n  self: 2 * grad", "2:13", "write `grads[i]`"),
        ("- name: argmax\n  self: grad", "1:9", "no formula would run"),
    ],
)
def test_a_formula_that_would_not_compile_or_not_run(derivatives, place, message, paths, capsys):
    assert main(["autograd", *paths(derivatives)]) == 1
    error = capsys.readouterr().err
    assert error.count(": error: ") == 1
    assert f"derivatives.yaml:{place}: error: " in error
    assert message in error


def test_each_unknown_name_of_an_entry_is_reported(paths, capsys):
    assert main(["autograd", *paths("- name: mix.Tensor\n  slef: grad\n  othre: grad")]) == 1
    assert capsys.readouterr().err.count("did you mean") == 2


def test_a_comment_in_a_gradient_does_not_swallow_the_tangent_made_of_it(paths, tmp_path):
    assert main(["autograd", *paths("- name: bend\n  self: grad * 2 // why\n  result: auto_element_wise")]) == 0
    lines = [line for path in (tmp_path / "out").glob("*.cpp") for line in path.read_text().splitlines()]
    assert {line.partition("//")[2] for line in lines if "// why" in line} == {" why"}


def test_swapped_folders(paths, capsys):
    native, tags, out, folder = paths("[]")
    assert main(["autograd", native, tags, folder, out]) == 1
    assert "OUT comes before AUTOGRAD_DIR" in capsys.readouterr().err


def test_swapped_files(paths, capsys):
    native, tags, *folders = paths("[]")
    with pytest.raises(SystemExit, match="2"):
        main(["autograd", tags, native, *folders])
    assert "NATIVE_FUNCTIONS comes before TAGS" in capsys.readouterr().err


def test_a_guessed_version_is_announced(paths, tmp_path, capsys):
    _, *rest = paths("[]")
    (tmp_path / "elsewhere/copy").mkdir(parents=True)
    (tmp_path / "elsewhere/copy/functions.yaml").write_text(OPERATORS)
    assert main(["autograd", str(tmp_path / "elsewhere/copy/functions.yaml"), *rest]) == 0
    assert "warning: " in (error := capsys.readouterr().err)
    assert "is taken for torch 2.13" in error
