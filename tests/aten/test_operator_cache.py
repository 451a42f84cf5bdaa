"""The operators that `aten` keeps beside CMake's lists never change what it writes."""

import pickle
import subprocess
import sys

import pytest

from tests.support.trees import ATEN, ROOT, contents, run_aten, source_tree
from torchgen_lib.aten import operator_cache
from torchgen_lib.load.aten_inputs import AtenInputs

OPERATOR = "- func: twist(Tensor self) -> Tensor\n  dispatch: {CPU: twist_cpu, MPS: twist_mps}\n"


@pytest.fixture
def source(tmp_path):
    source = source_tree(tmp_path / "source", OPERATOR)
    assert run_aten(source, tmp_path / "out", "-o", tmp_path / "all.cmake", "--dry-run") == 0
    return source


def test_a_second_call_does_not_load(source, tmp_path, monkeypatch):
    assert run_aten(source, tmp_path / "plain") == 0
    monkeypatch.delattr(operator_cache, "read_native_yaml")
    assert run_aten(source, tmp_path / "out", "-o", tmp_path / "all.cmake") == 0
    assert contents(tmp_path / "out") == contents(tmp_path / "plain")


@pytest.mark.parametrize("change", ["operators", "tags", "platforms", "damage"])
def test_a_change_is_noticed(change, source, tmp_path):
    edits = {
        "operators": (source / "native/native_functions.yaml", b"twist_cpu", b"twist_new"),
        "tags": (source / "native/tags.yaml", b"tag: pointwise", b"tag: pointless"),
        "damage": (tmp_path / operator_cache.NAME, b"twist_cpu", b"twist_bad"),
    }
    flags = ["--mps"] if change == "platforms" else []
    if change in edits:
        path, old, new = edits[change]
        assert old in path.read_bytes()
        path.write_bytes(path.read_bytes().replace(old, new))
    assert run_aten(source, tmp_path / "plain", *flags) == 0
    assert run_aten(source, tmp_path / "out", "-o", tmp_path / "all.cmake", *flags) == 0
    assert contents(tmp_path / "out") == contents(tmp_path / "plain")


def test_a_change_of_the_generator_is_noticed(source, tmp_path, monkeypatch):
    monkeypatch.setattr(operator_cache, "_PACKAGE", str(tmp_path))
    (tmp_path / "load/yaml").mkdir(parents=True)
    files = set()
    for code in ("old", "new"):
        (tmp_path / "load/yaml/parser.py").write_text(code)
        assert run_aten(source, tmp_path / "out", "-o", tmp_path / "all.cmake", "--dry-run") == 0
        files.add((tmp_path / operator_cache.NAME).read_bytes())
    assert len(files) == 2


def test_an_edit_during_the_load_is_not_kept_for_the_old_text(source, tmp_path, monkeypatch):
    path = source / "native/native_functions.yaml"
    original = path.read_text()
    read = operator_cache.read_native_yaml

    def edit_and_read(*arguments, **keywords):
        path.write_text(original.replace("twist_cpu", "twist_new"))
        return read(*arguments, **keywords)

    (tmp_path / operator_cache.NAME).unlink()
    with monkeypatch.context() as patch:
        patch.setattr(operator_cache, "read_native_yaml", edit_and_read)
        assert run_aten(source, tmp_path / "out", "-o", tmp_path / "all.cmake", "--dry-run") == 0
    path.write_text(original)
    assert run_aten(source, tmp_path / "out", "-o", tmp_path / "all.cmake") == 0
    assert b"twist_cpu" in contents(tmp_path / "out")["NativeFunctions.h"]


def test_a_file_that_cannot_be_read_or_written_fails_no_run(source, tmp_path):
    mine = tmp_path / "mine"
    mine.write_text("mine")
    (tmp_path / operator_cache.NAME).unlink()
    (tmp_path / operator_cache.NAME).symlink_to(mine)
    assert run_aten(source, tmp_path / "plain") == 0
    assert run_aten(source, tmp_path / "out", "-o", tmp_path / "all.cmake") == 0
    assert contents(tmp_path / "out") == contents(tmp_path / "plain")
    assert (tmp_path / operator_cache.NAME).read_text() == "mine"


def test_the_file_cannot_name_a_function(source, tmp_path):
    pickled = pickle.dumps(print)
    origin = operator_cache._origin(AtenInputs.under(str(source)), ())
    (tmp_path / operator_cache.NAME).write_bytes(operator_cache._digest(origin, pickled) + pickled)
    with pytest.raises(OSError, match=r"names builtins\.print"):
        operator_cache.OperatorCache(str(tmp_path)).load(AtenInputs.under(str(source)), ())


@pytest.mark.long
def test_all_of_aten_is_the_same_in_another_process(tmp_path):
    for name in ("loaded", "kept"):
        flags = ["-s", ATEN, "-d", tmp_path / name, "--per-operator-headers", "-o", tmp_path / "all.cmake"]
        subprocess.run([sys.executable, "-m", "torchgen_lib", "aten", *flags], cwd=ROOT, check=True)
    assert contents(tmp_path / "kept") == contents(tmp_path / "loaded")
