import errno
import os

import pytest

from tests.support.trees import contents
from torchgen_lib import FileManager


def write(folder, files, **options):
    with FileManager(folder, **options) as manager:
        for name, text in files.items():
            manager.write(name, text)


def test_an_unchanged_file_is_not_touched(tmp_path):
    write(tmp_path, {"same.h": "1", "sub/other.h": "1"})
    for name in ("same.h", "sub/other.h"):
        os.utime(tmp_path / name, (5, 5))
    write(tmp_path, {"same.h": "1", "sub/other.h": "2"})
    assert (tmp_path / "same.h").stat().st_mtime == 5
    assert (tmp_path / "sub/other.h").stat().st_mtime != 5


def test_only_our_own_stale_files_are_removed(tmp_path):
    write(tmp_path, {"kept.h": "", "stale.h": "", "sub/stale.h": "", "edited.h": "ours", "deleted.h": ""})
    write(tmp_path, {"other_owner.h": ""}, owner="other")
    (tmp_path / "edited.h").write_text("mine")
    (tmp_path / "foreign.h").write_text("")
    (tmp_path / "deleted.h").unlink()
    write(tmp_path, {"kept.h": ""})
    assert set(contents(tmp_path)) == {"kept.h", "edited.h", "foreign.h", "other_owner.h"}


def test_a_failed_run_removes_nothing_and_its_files_are_known_later(tmp_path):
    write(tmp_path, {"old.h": ""})
    with pytest.raises(KeyboardInterrupt), FileManager(tmp_path) as manager:
        manager.write("partial.h", "")
        raise KeyboardInterrupt
    assert set(contents(tmp_path)) == {"old.h", "partial.h"}
    write(tmp_path, {"new.h": ""})
    assert set(contents(tmp_path)) == {"new.h"}


def test_a_damaged_record_removes_nothing_outside_the_folder(tmp_path):
    (tmp_path / "outside").write_text("")
    (tmp_path / "out").mkdir()
    (tmp_path / "out/.generated.outputs").write_bytes(
        f"00000000 0 ../outside\n00000000 0 {tmp_path}/outside\n".encode() + b"\xff"
    )
    write(tmp_path / "out", {})
    assert (tmp_path / "outside").exists()


@pytest.mark.parametrize("name", ["file.h", "new_folder/file.h"])
def test_a_full_disk_leaves_no_partial_file(name, tmp_path, monkeypatch):
    write(tmp_path, {"file.h": "old"})
    real_write = os.write

    def write_one_byte(descriptor, data):
        if data != b"new":
            return real_write(descriptor, data)
        real_write(descriptor, data[:1])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match=name):
        patch.setattr(os, "write", write_one_byte)
        write(tmp_path, {name: "new"})
    assert contents(tmp_path) == {"file.h": b"old"}


@pytest.mark.parametrize("name", ["../x", "/x", "a/../../x", "", "a\nb"])
def test_a_path_outside_the_folder_is_refused(name, tmp_path):
    with pytest.raises(ValueError, match="inside the output folder"):
        write(tmp_path / "out", {name: ""})


def test_a_file_is_written_once(tmp_path):
    manager = FileManager(tmp_path)
    manager.write("a.h", "")
    with pytest.raises(ValueError, match="twice"):
        manager.write("a.h", "other")


def test_shards_are_stable(tmp_path):
    (tmp_path / "t.in").write_text("// ${generated_comment}\n$names\n")

    def shards(names):
        with FileManager(tmp_path / "out", tmp_path) as manager:
            manager.write_sharded("All.cpp", "t.in", names, key=str, env=lambda part: {"names": part}, num_shards=4)
        return contents(tmp_path / "out")

    names = [f"op{i}" for i in range(40)]
    before, after = shards(names), shards(["newcomer", *reversed(names)])
    assert sorted(before) == ["All_0.cpp", "All_1.cpp", "All_2.cpp", "All_3.cpp"]
    assert sorted(line for text in before.values() for line in text.decode().splitlines()[1:]) == sorted(names)
    assert sum(before[name] != after[name] for name in before) == 1
