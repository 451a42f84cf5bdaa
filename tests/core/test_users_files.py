"""No command replaces or removes a file that is not its own, and a refusal leaves the folder as it was."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.executorch_wheel import aten_flags, their_generator
from tests.support.libraries import write_files
from tests.support.random_operators import random_operators
from tests.support.trees import ATEN, ROOT, SITE, TAGS, contents, run_aten, run_torchgen, source_tree
from tests.support.writers import OUT, WRITERS, generate, into
from torchgen_lib import FileManager
from torchgen_lib.cli.main import main
from torchgen_lib.support.manifest import fingerprint, parse_manifest

MINE = b"// mine\n"


def put(path, data=MINE):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def library(root, name, namespace, *flags, command="library"):
    """Returns the call for a library with one operator, which is named for the place of its YAML file."""
    operator = "in_" + name.replace("/", "_")
    ops = put(root / f"{name}.yaml", f"- func: {operator}(Tensor self) -> Tensor\n".encode())
    return [command, str(ops), "--namespace", namespace, "-d", str(root / "out"), *flags]


@pytest.fixture
def refusal(tmp_path, capsys):
    """Runs a call that must fail and change no file, and returns its message."""

    def run(call):
        before = contents(tmp_path, hidden=True)
        capsys.readouterr()
        assert main(call) == 1
        assert contents(tmp_path, hidden=True) == before
        return capsys.readouterr().err

    return run


@pytest.mark.parametrize("command", WRITERS)
def test_a_file_of_the_users_in_the_place_of_any_output(command, calls, tmp_path, refusal):
    call = calls[command][1]
    names = [name for name in generate(call, tmp_path / "fresh") if not name.startswith(".")]
    for name in names:
        put(tmp_path / "out" / name)
    message = refusal(into(call, tmp_path / "out"))
    assert f"error: {tmp_path}/out/" in message and "move it, or write to another folder" in message
    for number, name in enumerate({min(names), max(names)}):
        mine = put(tmp_path / str(number) / name)
        assert f"{mine}: a generated file would replace this one" in refusal(into(call, tmp_path / str(number)))


@pytest.mark.parametrize("name", ["softclip.h", "myops.py", "include/nlohmann/json.hpp", "libmyops.so"])
def test_a_file_that_ninja_would_replace_later(name, calls, tmp_path, refusal):
    mine = put(tmp_path / name)
    assert f"{mine}: a generated file would replace" in refusal(into(calls["ninja"][1], tmp_path))


def test_ninja_takes_the_library_that_it_has_built_for_its_own(calls, tmp_path):
    generate(calls["ninja"][0], tmp_path)
    put(tmp_path / "libmyops.so", b"\x7fELF")
    generate(calls["ninja"][1], tmp_path)


@pytest.mark.parametrize("command", ["aten", "executorch"])
def test_cmake_lists(command, calls, tmp_path, refusal):
    lists = tmp_path / "lists/all.cmake"
    call = [*into(calls[command][1], tmp_path / "out"), "--output-dependencies", str(lists)]
    mine = put(lists.with_name("cuda_all.cmake") if command == "aten" else lists, b"set(all mine.cpp)\n")
    assert f"{mine}: a generated file would replace" in refusal(call)
    mine.unlink()
    assert main(call) == 0
    put(lists, lists.read_bytes().replace(b"\n", b"\r\n"))
    assert main([word.replace("/out", "/moved") for word in call]) == 0
    assert "/moved/" in lists.read_text()


@pytest.mark.parametrize("command", WRITERS)
def test_a_listed_file_that_the_user_has_replaced(command, calls, tmp_path, refusal):
    first, second = calls[command]
    kept = generate(second, tmp_path / "fresh")
    old = [name for name in generate(first, tmp_path / "out") if not name.startswith(".")]
    stale = [put(tmp_path / "out" / name) for name in old if name not in kept]
    in_use = put(tmp_path / "out" / next(name for name in old if name in kept))
    assert f"{in_use}: " in refusal(into(second, tmp_path / "out"))
    in_use.unlink()
    generate(second, tmp_path / "out")
    assert [path.read_bytes() for path in stale] == [MINE] * len(stale)


def test_an_edit_of_a_generated_file_is_kept(tmp_path, refusal):
    call = library(tmp_path, "ops", "one")
    assert main(call) == 0
    with (tmp_path / "out/ops_ops.cpp").open("a") as source:
        source.write("// a kernel of mine\n")
    assert "ops_ops.cpp: this file has been changed since it was generated" in refusal(call)


@pytest.mark.parametrize("command", ["library", "backend"])
def test_a_formatted_folder_goes_on_as_the_message_says(command, calls, tmp_path, refusal):
    fresh = generate(calls[command][1], tmp_path / "out")
    for name, data in contents(tmp_path / "out").items():
        put(tmp_path / "out" / name, data.replace(b" the ", b"\n// the ").replace(b"\n", b"\r\n") + b"\r\n")
    (record,) = (tmp_path / "out").glob(".*.outputs")
    assert f"delete {record} to give up all such changes" in refusal(into(calls[command][1], tmp_path / "out"))
    record.unlink()
    assert generate(calls[command][1], tmp_path / "out") == fresh


def test_another_releases_support_header_is_known_without_a_list(tmp_path):
    header = put(tmp_path / "out/include/torchgen_lib/ufunc.h", b"// Other words.\nnamespace torchgen_lib::math {}\n")
    assert main(library(tmp_path, "ops", "one")) == 0
    assert b"Other words" not in header.read_bytes()


@pytest.mark.parametrize("command", ["library", "ninja"])
def test_a_copy_of_a_project_may_write_to_the_same_folder(command, tmp_path):
    call = library(tmp_path, "a/ops", "one", command=command)
    assert main(call) == 0
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    assert main([command, str(tmp_path / "b/ops.yaml"), *call[2:], "--shards", "2"]) == 0
    (record,) = (tmp_path / "out").glob(".*.outputs")
    assert parse_manifest(record.read_bytes()).sources == ["../b/ops.yaml"]


def test_a_folder_with_the_line_ends_of_windows(calls, tmp_path):
    for name, data in generate(calls["library"][0], tmp_path / "out").items():
        put(tmp_path / "out" / name, data.replace(b"\n", b"\r\n"))
    assert generate(calls["library"][1], tmp_path / "out") == generate(calls["library"][1], tmp_path / "fresh")


@pytest.mark.parametrize("command", WRITERS)
def test_generated_files_are_known_without_their_list(command, calls, tmp_path):
    """Each is made to differ, as another release's would."""
    fresh = generate(calls[command][1], tmp_path / "fresh")
    for name, data in contents(tmp_path / "fresh").items():
        put(tmp_path / "out" / name, data + b"\n")
    assert generate(calls[command][1], tmp_path / "out") == fresh


@pytest.mark.parametrize("command", ["library", "ninja"])
@pytest.mark.parametrize("second", [["two"], ["one"], ["one", "--module", "two"]])
def test_two_libraries_with_one_stem(command, second, tmp_path, refusal):
    assert main(library(tmp_path, "a/ops", "one", command=command)) == 0
    assert "write to another folder, or delete " in refusal(library(tmp_path, "b/ops", *second, command=command))


def test_a_renamed_namespace_goes_on_as_the_message_says(tmp_path, refusal):
    assert main(library(tmp_path, "ops", "old")) == 0
    record = tmp_path / "out/.library_old.outputs"
    assert f"delete {record} if that one is gone or renamed" in refusal(library(tmp_path, "ops", "later"))
    record.unlink()
    assert main(library(tmp_path, "ops", "later")) == 0
    assert "namespace later" in (tmp_path / "out/ops.h").read_text()


def test_a_ninja_build_with_a_renamed_namespace_goes_on_as_the_messages_say(tmp_path, refusal):
    generate_sources = [Path(sys.executable).with_name("ninja"), "-C", tmp_path / "out", "generated"]
    assert main(library(tmp_path, "ops", "old", command="ninja")) == 0
    subprocess.run(generate_sources, check=True)
    call = library(tmp_path, "ops", "later", command="ninja")
    for name in ("build.ninja", ".library_old.outputs"):
        assert str(tmp_path / "out" / name) in refusal(call)
        (tmp_path / "out" / name).unlink()
    assert main(call) == 0
    subprocess.run(generate_sources, check=True)
    assert "namespace later" in (tmp_path / "out/ops.h").read_text()


def test_an_operator_file_may_move(tmp_path):
    assert main(library(tmp_path, "a/ops", "one")) == 0
    shutil.rmtree(tmp_path / "a")
    assert main(library(tmp_path, "b/ops", "one")) == 0
    assert "in_b_ops" in (tmp_path / "out/ops.h").read_text()


def test_libraries_with_other_stems_share_a_folder(tmp_path):
    assert main(library(tmp_path, "a", "one")) == 0
    first = contents(tmp_path / "out", hidden=True)
    assert main(library(tmp_path, "b", "two", "--shards", "2")) == 0
    assert main(library(tmp_path, "b", "two")) == 0
    assert first.items() < contents(tmp_path / "out", hidden=True).items()


def test_two_commands_with_one_file_name(calls, tmp_path, refusal):
    generate(calls["aten"][1], tmp_path)
    assert "Functions.h: another library or command" in refusal(into(calls["executorch"][1], tmp_path))


def test_a_file_that_two_lists_have_goes_with_the_last(tmp_path):
    for owner in "ab":
        with FileManager(tmp_path, owner=owner) as manager:
            manager.write("both.h", "same")
    FileManager(tmp_path, owner="a").finish()
    assert contents(tmp_path) == {"both.h": b"same"}
    FileManager(tmp_path, owner="b").finish()
    assert contents(tmp_path) == {}


@pytest.mark.parametrize(
    ("command", "name"), [("library", "include"), ("library", "include/torchgen_lib"), ("ninja", "objects")]
)
def test_nothing_is_written_through_a_linked_folder(command, name, calls, tmp_path, refusal):
    (tmp_path / "elsewhere").mkdir()
    link = tmp_path / "out" / name
    link.parent.mkdir(parents=True)
    link.symlink_to(tmp_path / "elsewhere")
    assert f"{link}: this link leads out" in refusal(into(calls[command][1], tmp_path / "out"))


def test_a_link_or_a_file_in_the_way(tmp_path, refusal):
    call = library(tmp_path, "ops", "one")
    mine = put(tmp_path / "out/include")
    assert f"{mine}: generated files need a folder" in refusal(call)
    mine.unlink()
    (tmp_path / "out/ops.h").symlink_to(tmp_path / "absent.h")
    assert "ops.h: a generated file would replace this link" in refusal(call)


def test_the_output_folder_may_be_a_link(calls, tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to("real")
    generate(calls["library"][0], tmp_path / "link")
    assert generate(calls["library"][1], tmp_path / "link") == generate(calls["library"][1], tmp_path / "fresh")


def test_nothing_is_removed_outside_the_folder(tmp_path):
    call = library(tmp_path, "ops", "one")
    assert main(call) == 0
    outside = put(tmp_path / "elsewhere/mine.h")
    temporary = put(tmp_path / "elsewhere/.mine.h.1.tmp")
    (tmp_path / "out/linked").symlink_to(outside.parent)
    (tmp_path / "out/link.h").symlink_to(outside)
    paths = ["linked/mine.h", "link.h", "../elsewhere/mine.h", "include/../../elsewhere/mine.h", outside, "x" * 300]
    with (tmp_path / "out/.library_one.outputs").open("a") as record:
        record.writelines(f"{fingerprint(MINE)} {path}\n" for path in paths)
    assert main(call) == 0
    assert outside.read_bytes() == temporary.read_bytes() == (tmp_path / "out/link.h").read_bytes() == MINE


def test_a_list_of_version_1_opens_whole(tmp_path):
    """The first release wrote this folder, with two shards. Most of the listed files are left out of it."""
    shutil.copytree(ROOT / "tests/core/old_outputs/version_1", tmp_path / "out")
    record = (tmp_path / "out/.library_myops.outputs").read_bytes()
    listed = parse_manifest(record).fingerprints
    assert len(listed) == record.count(b"\n") == 35
    assert all(listed[name] == {fingerprint(data)} for name, data in contents(tmp_path / "out").items())
    call = library(tmp_path, "ops", "myops")
    assert main(call) == main([*call, "-d", str(tmp_path / "fresh")]) == 0
    assert contents(tmp_path / "out", hidden=True) == contents(tmp_path / "fresh", hidden=True)


def assert_replaces_theirs(call, theirs, tmp_path):
    """Also where their generator has run over a folder of ours, whose list then no longer fits."""
    fresh = generate(call, tmp_path / "fresh")
    assert len(fresh.keys() & contents(theirs).keys()) > 1
    for _ in range(2):
        shutil.copytree(theirs, tmp_path / "out", dirs_exist_ok=True)
        assert fresh.items() <= generate(call, tmp_path / "out").items()


@pytest.mark.reference
@pytest.mark.parametrize("flags", [[], ["--per-operator-headers"]])
def test_torchgens_aten_is_replaced(flags, tmp_path):
    source = source_tree(tmp_path / "source", random_operators(0, 36))
    lists = ["--output-dependencies", tmp_path / "all.cmake"]
    run_torchgen(source, tmp_path / "theirs", *flags, *lists)
    assert_replaces_theirs(["aten", "-s", str(source), *flags, "-d", OUT], tmp_path / "theirs", tmp_path)
    assert run_aten(source, tmp_path / "moved", "--dry-run", *lists) == 0


@pytest.mark.reference
@pytest.mark.slow
@pytest.mark.parametrize("command", ["aten", "autograd", "backend", "lazy", "executorch"])
def test_their_output_for_all_of_aten_is_replaced(command, tmp_path):
    files = {
        "backend.yaml": "{backend: Lazy, cpp_namespace: mine, supported: [abs], autograd: [max_pool3d]}",
        "lazy.yaml": "{backend: Lazy, cpp_namespace: mine, supported: [abs], full_codegen: [cos]}",
        "edge.yaml": "- {op: mm.out, kernels: [{arg_meta: null, kernel_name: mine::mm_out}]}",
    }
    write_files(tmp_path, files)
    python, lazy = [sys.executable, "-m"], "from torchgen.gen_lazy_tensor import *; run_gen_lazy_tensor"
    shapes = SITE / "torch/include/torch/csrc/lazy/core/shape_inference.h"
    flags = {
        "aten": ["-s", ATEN, "-d", OUT],
        "autograd": [ATEN / "native/native_functions.yaml", TAGS, OUT, ATEN.parent / "autograd"],
        "backend": ["-s", tmp_path / "backend.yaml", "-o", OUT],
        "lazy": ["-s", tmp_path / "lazy.yaml", "-o", OUT],
        "executorch": [*aten_flags(), "--functions-yaml-path", tmp_path / "edge.yaml", "-d", OUT],
    }[command]
    lazy += f"('{ATEN}', 'lazy.yaml', 'theirs', False, None, shape_inference_hdr='{shapes}')"
    generator = {
        "aten": [*python, "torchgen.gen"],
        "autograd": [*python, "torchgen.packaged.autograd.gen_autograd"],
        "backend": [*python, "torchgen.gen_backend_stubs"],
        "lazy": [sys.executable, "-c", lazy],
    }.get(command) or their_generator(tmp_path)
    subprocess.run([*generator, *into(flags, "theirs")], cwd=tmp_path, check=True)
    if command == "executorch":  # Its real templates have the mark, and the stand-ins for them do not.
        for name, data in contents(tmp_path / "theirs").items():
            put(tmp_path / "theirs" / name, f"// @{'generated'} by gen.py from {name}\n".encode() + data)
    assert_replaces_theirs([command, *map(str, flags)], tmp_path / "theirs", tmp_path)
