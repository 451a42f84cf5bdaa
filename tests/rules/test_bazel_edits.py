"""What an edit runs again, by Bazel's execution log: locally, and from nothing against a warm cache."""

import pytest

from benchmarks.edits_of_yaml import ATEN_EDITS, random_edits
from tests.aten.test_bazel_plan import plan
from tests.support.bazel.small_library import (
    FILES,
    LIBRARY,
    NO_SANDBOX,
    SOURCES,
    add_library,
    call,
    compiled,
    generated,
    missed,
)
from tests.support.bazel.workspace import MODULE, TEMPLATES, build_file, read_tree, workspace_in
from torchgen_lib.cli.build_steps import main as build

pytestmark = pytest.mark.cpp

FIRST = FILES["first.yaml"]
NEW = "\n- func: glorp(Tensor self) -> Tensor\n  dispatch:\n    CPU: glorp_cpu\n"
TARGET = "//small:libsmall.so"


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    # A build without the cache needs every file that came from it, the lists of includes too.
    download = "build --remote_download_outputs=all --noexperimental_inmemory_dotd_files\n"
    files = {"MODULE.bazel": MODULE, ".bazelrc": NO_SANDBOX + download}
    with workspace_in(tmp_path_factory.mktemp("edits"), files) as made:
        yield made


def run_again(workspace, name, text):
    """The actions that an edit of one file runs locally, and from nothing against the cache."""
    cache = f"--disk_cache={workspace.directory / 'cache'}"
    add_library(workspace, "small", call("torch_op_library", LIBRARY))
    workspace.succeed("build", cache, "--execution_log_json_file=", TARGET)
    workspace.write(f"small/{name}", text)
    local = workspace.build(TARGET)
    workspace.succeed("clean")
    return local, missed(workspace.build(cache, TARGET))


def test_a_comment_or_spacing_runs_only_the_plan(workspace):
    for actions in run_again(workspace, "first.yaml", "# A remark.\n\n" + FIRST.replace(", int", ",   int")):
        assert [action["targetLabel"] for action in actions] == ["//small:small/plan"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("first.yaml", FIRST.replace("jitter_cpu", "renamed"), ["first_kernels.cpp", "first_ops.cpp"]),
        ("first.yaml", FIRST + NEW, ["first_kernels.cpp", "first_ops.cpp"]),
        ("first.yaml", FIRST.partition("\n\n")[2], ["first_kernels.cpp", "first_ops.cpp"]),
        ("first.yaml", FIRST.replace("seed", "seed, bool exact=False"), ["first_kernels.cpp", "first_ops.cpp"]),
        ("derivatives.yaml", FILES["derivatives.yaml"].replace("* 3", "* 4"), ["first_autograd.cpp"]),
    ],
    ids=["rename", "add", "remove", "argument", "formula"],
)
def test_an_edit_compiles_nothing_of_another_file(workspace, name, text, expected):
    local, cached = run_again(workspace, name, text)
    assert compiled(local) == compiled(cached) == expected


def test_a_ufuncs_header_compiles_no_other_generated_source(workspace):
    local, cached = run_again(workspace, "halve_math.h", FILES["halve_math.h"].replace("/ T(2)", "* T(0.5)"))
    assert set(compiled(local)) == {"second_ufunc.cpp"}
    # As in a `cc_library`, all of `hdrs` are in the cache key of a hand-written source.
    assert set(compiled(cached)) == {"second_ufunc.cpp", "first_kernels.cpp", "second_kernels.cpp"}


def test_random_edits_end_with_the_files_of_a_clean_build(workspace):
    entry = "- func: op{0}(Tensor self) -> Tensor\n  dispatch:\n    CPU: op{0}_cpu\n"
    operators = "".join(map(entry.format, range(12)))
    add_library(workspace, "series", call("torch_op_sources", SOURCES | {"shards": 3, "derivatives": None}))
    workspace.add_package("series_aten", build_file())

    def outputs():
        return generated(workspace, "series") | dict(read_tree(workspace.root / "bazel-bin/series_aten/ops"))

    for text in random_edits(operators, seed=1, count=12):
        workspace.write("series/first.yaml", text)
        workspace.write("series_aten/ops.yaml", text)
        workspace.succeed("build", "//series:small", "//series_aten:ops")
    incremental = outputs()
    workspace.succeed("clean")
    workspace.succeed("build", "//series:small", "//series_aten:ops")
    assert incremental == outputs()
    assert {"first_2_ops.cpp", "small.pyi", "src/RegisterCPU_1.cpp"} <= incremental.keys()


def test_the_default_shards_keep_edits_of_aten_within_their_budgets(tmp_path):
    """Without Bazel, and taking any change of a slice for a compile. `benchmarks/edits.py` has the real thing."""
    native, defaults = TEMPLATES.parent / "native", plan(ufuncs=["add"])
    original = (native / "native_functions.yaml").read_text()

    def slices(text):
        (tmp_path / "ops.yaml").write_text(text)
        inputs = ["--native-functions", tmp_path / "ops.yaml", "--tags", native / "tags.yaml", "--templates", TEMPLATES]
        assert build.main(["plan", *map(str, inputs), *defaults.arguments, "-d", str(tmp_path / "slices")]) == 0
        return {name.removesuffix(".json"): data for name, data in read_tree(tmp_path / "slices")}

    before = slices(original)
    paths = {str(tmp_path / f"slices/{each.slice}.json"): tmp_path / each.slice for each in defaults.sources}
    assert build.main(["source", *paths, "--templates", str(TEMPLATES), "-o", *map(str, paths.values())]) == 0
    sizes = {path.name: path.stat().st_size for path in paths.values()}

    for name, edit in ATEN_EDITS.items():
        changed = {each for each, data in slices(edit.apply(original)).items() if data != before[each]}
        compiles = [each.slice for each in defaults.sources if changed & {each.slice, *each.header_sets}]
        assert 100 * sum(map(sizes.get, compiles)) / sum(sizes.values()) <= edit.budget, (name, compiles)
        assert bool(compiles) == bool(edit.budget)
        assert len(compiles) == 1 or not name.startswith("rename")
