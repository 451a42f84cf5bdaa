"""Whatever stops a command, it says so in one line, each file is whole, and the next run is right.

The faults are real ones, met by a process of its own: a limit on file size stands for the full disk.
"""

import ctypes
import errno
import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.trees import ATEN, ROOT, TAGS, contents, source_tree
from tests.support.writers import OPERATORS, WRITERS, generate, into
from torchgen_lib import FileManager
from torchgen_lib.cli.main import main
from torchgen_lib.support.folder_lock import locked

NINJA = Path(sys.executable).with_name("ninja")
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": "1"}
ENVIRONMENT.pop("PYTHONUNBUFFERED", None)
# The process sends itself a signal in the middle of a file, or as it imports the command.
SIGNAL_IN_A_WRITE = """
real_write = os.write
def write(descriptor, data):
    if {where!r} in os.readlink(f"/proc/self/fd/{{descriptor}}"):
        real_write(descriptor, data[: len(data) // 2])
        os.kill(os.getpid(), {number})
    return real_write(descriptor, data)
os.write = write
"""
SIGNAL_IN_AN_IMPORT = """
sys.addaudithook(lambda event, what: event == "import" and what[0].endswith("yaml.node") and os.kill(os.getpid(), 2))
"""


def start(arguments, prelude="", **options):
    code = f"import os, sys\nfrom torchgen_lib.cli.main import main\n{prelude}\nsys.exit(main())"
    return spawn([sys.executable, "-c", code, *arguments], **options)


def spawn(command, restrict=lambda: None, **options):
    def prepare():
        for number in (signal.SIGINT, signal.SIGHUP):  # The tests may have been started under nohup, or with `&`.
            signal.signal(number, signal.SIG_DFL)
        restrict()

    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.Popen(command, env=ENVIRONMENT, text=True, preexec_fn=prepare, **options)


def outcome(process):
    errors = process.communicate(timeout=120)[1]
    return process.returncode, errors


def disk_of(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def obey_permissions():
    """Takes CAP_DAC_OVERRIDE from root. Any other user does not have it."""
    ctypes.CDLL(None).prctl(24, 1, 0, 0, 0)


class Update:
    """A folder with one call's output, which another call is to replace."""

    def __init__(self, calls, root):
        self.folder = root / "out"
        self.old, self.new = generate(calls[0], self.folder), generate(calls[1], root / "fresh")
        self.call = into(calls[1], self.folder)
        assert self.old != self.new

    def assert_each_file_is_whole(self):
        for name, data in contents(self.folder).items():
            assert data in (self.old.get(name), self.new.get(name)), name

    def assert_nothing_is_lost(self):
        self.assert_each_file_is_whole()
        assert self.old.keys() <= contents(self.folder, hidden=True).keys() <= {*self.old, *self.new}
        self.assert_the_next_run_is_right()

    def assert_the_next_run_is_right(self):
        assert main(self.call) == 0
        assert contents(self.folder, hidden=True) == self.new


@pytest.mark.parametrize("command", WRITERS)
def test_a_full_disk(command, calls, tmp_path):
    update = Update(calls[command], tmp_path)
    largest = max(len(data) for name, data in update.new.items() if data != update.old.get(name))
    status, errors = outcome(start(update.call, restrict=disk_of(largest - 1)))
    assert status == 1
    assert errors.startswith(f"torchgen-lib: error: {update.folder}/")
    assert errors.endswith(": File too large\n") and errors.count("\n") == 1 and ".tmp" not in errors
    update.assert_nothing_is_lost()


def test_a_disk_that_fills_in_the_record_of_outputs(calls, tmp_path):
    update = Update(calls["library"], tmp_path)
    record = ".library_myops.outputs"
    found = outcome(start(update.call, restrict=disk_of(len(update.old[record]) + 5)))
    assert found == (1, f"torchgen-lib: error: {update.folder}/{record}: File too large\n")
    assert contents(update.folder, hidden=True) == update.old


@pytest.mark.parametrize("command", WRITERS)
def test_an_unwritable_folder(command, calls, tmp_path):
    update = Update(calls[command], tmp_path)
    update.folder.chmod(0o555)
    if subprocess.run(["test", "-w", update.folder], preexec_fn=obey_permissions).returncode == 0:
        pytest.skip("this user can write anywhere")
    status, errors = outcome(start(update.call, restrict=obey_permissions))
    update.folder.chmod(0o755)
    assert status == 1
    assert errors.startswith(f"torchgen-lib: error: {update.folder}/")
    assert errors.endswith(": Permission denied\n") and errors.count("\n") == 1 and ".tmp" not in errors
    update.assert_nothing_is_lost()


@pytest.mark.parametrize(
    ("command", "number"),
    [*((command, signal.SIGINT) for command in WRITERS), ("library", signal.SIGTERM), ("library", signal.SIGHUP)],
)
def test_an_interrupt(command, number, calls, tmp_path):
    update = Update(calls[command], tmp_path)
    prelude = SIGNAL_IN_A_WRITE.format(where=".tmp", number=int(number))
    assert outcome(start(update.call, prelude)) == (128 + number, "torchgen-lib: error: interrupted\n")
    update.assert_nothing_is_lost()


def test_an_interrupt_at_the_start(calls, tmp_path):
    found = outcome(start(into(calls["library"][0], tmp_path / "out"), SIGNAL_IN_AN_IMPORT))
    assert found == (130, "torchgen-lib: error: interrupted\n")
    assert not (tmp_path / "out").exists()


def test_a_signal_that_the_caller_ignores_stays_ignored(calls, tmp_path):
    prelude = SIGNAL_IN_A_WRITE.format(where=".tmp", number=int(signal.SIGHUP))
    process = start(into(calls["library"][0], tmp_path), prelude, restrict=lambda: signal.signal(1, signal.SIG_IGN))
    assert outcome(process) == (0, "")


@pytest.mark.parametrize("where", [".RegisterCPU_0.cpp.", "/.ops.", "..aten_sources.outputs."])
def test_the_next_run_clears_up_after_a_kill(where, calls, tmp_path):
    update = Update([[word for word in calls["aten"][0] if "per-operator" not in word], calls["aten"][1]], tmp_path)
    assert outcome(start(update.call, SIGNAL_IN_A_WRITE.format(where=where, number=9))) == (-9, "")
    assert list(update.folder.glob(".*.tmp"))
    for name in {*update.old, *update.new}:
        if not name.startswith(".") and (path := update.folder / name).exists():
            assert path.read_bytes() in (update.old.get(name), update.new.get(name))
    update.assert_the_next_run_is_right()


@pytest.mark.parametrize("command", WRITERS)
def test_bad_input_changes_nothing(command, calls, tmp_path, capsys):
    update = Update(calls[command], tmp_path)
    broken = source_tree(tmp_path / "broken", "[")
    (broken / "native/tags.yaml").write_text("[")
    sound = next(word for word in update.call if "/aten" in word).partition("/native/")[0]
    assert main([word.replace(sound, str(broken)) for word in update.call]) == 1
    assert ": error: " in capsys.readouterr().err
    assert contents(update.folder, hidden=True) == update.old


@pytest.mark.parametrize("command", ["library", "aten"])
def test_two_runs_leave_just_what_one_wrote(command, calls, tmp_path):
    update = Update(calls[command], tmp_path)
    folder = tmp_path / "shared"
    with locked(str(folder)):  # So that both are ready to write at the same moment.
        runs = [start(into(call, folder)) for call in calls[command]]
        for run in runs:
            assert run.stderr.readline() == f"torchgen-lib: waiting for another run that is writing into {folder}\n"
        assert contents(folder, hidden=True) == {}
    assert [outcome(run) for run in runs] == [(0, "")] * 2
    assert contents(folder, hidden=True) in (update.old, update.new)


def test_managers_of_one_process_share_a_folder(tmp_path):
    with FileManager(tmp_path, owner="a") as first, FileManager(tmp_path / ".", owner="b") as second:
        first.write("a.h", "")
        second.write("b.h", "")
    assert set(contents(tmp_path)) == {"a.h", "b.h"}


def test_without_locks_another_run_keeps_its_temporary_file(calls, tmp_path, monkeypatch):
    def no_locks(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    update = Update(calls["library"], tmp_path)
    (update.folder / ".softclip.h.1.tmp").write_bytes(b"")
    monkeypatch.setattr("fcntl.flock", no_locks)
    assert generate(calls["library"][1], update.folder) == {**update.new, ".softclip.h.1.tmp": b""}


def test_a_failed_write_as_json(calls, tmp_path, capsys):
    (tmp_path / "file").write_text("")
    assert main([*into(calls["library"][0], tmp_path / "file"), "--format", "json"]) == 1
    printed = capsys.readouterr()
    assert [each["message"] for each in json.loads(printed.out)] == [f"{tmp_path}/file/: Not a directory"]
    assert printed.err == ""


@pytest.mark.parametrize("arguments", [["schema"], ["check", "--format", "json", TAGS], ["explain", "first"]])
def test_standard_output_that_is_full_or_closed(arguments, tmp_path):
    arguments = [*arguments, "--aten", source_tree(tmp_path / "aten", OPERATORS)]
    with (tmp_path / "full").open("w") as full:
        found = outcome(start(arguments, stdout=full, restrict=disk_of(1)))
    assert found == (1, "torchgen-lib: error: standard output: File too large\n")
    reader, writer = os.pipe()
    os.close(reader)
    process = start(arguments, stdout=writer)
    os.close(writer)
    assert outcome(process) == (141, "")


def test_a_build_step_on_a_full_disk(tmp_path):
    source = source_tree(tmp_path / "source", OPERATORS)
    step = [
        sys.executable,
        "-c",
        "import sys; from torchgen_lib.cli.build_steps.main import main; sys.exit(main())",
        "plan",
    ]
    step += ["--native-functions", source / "native/native_functions.yaml", "--tags", TAGS]
    step += ["--templates", ATEN / "templates", "--shards", "CPU=1", "-d"]
    assert outcome(spawn([*step, tmp_path / "whole"])) == (0, "")
    whole = contents(tmp_path / "whole")
    status, errors = outcome(spawn([*step, tmp_path / "out"], disk_of(max(map(len, whole.values())) - 1)))
    assert status == 1
    assert errors.startswith(f"torchgen-lib: error: {tmp_path}/out/") and errors.count("\n") == 1
    assert contents(tmp_path / "out").items() < whole.items()


def test_ninja_generates_again_after_a_fault_and_a_full_disk(tmp_path):
    def ninja(folder, **options):
        process = spawn([NINJA, "-C", tmp_path / folder, "generated"], **options)
        return process.communicate()[0], process.returncode

    def generated(folder):
        return {name: data for name, data in contents(tmp_path / folder).items() if name != "build.ninja"}

    ops = tmp_path / "ops.yaml"
    ops.write_text(OPERATORS)
    # Named for a module that the generator imports, and must not find in the build folder.
    call = [str(ops), "--namespace", "yaml", "-d"]
    assert main(["ninja", *call, str(tmp_path / "build")]) == 0
    assert ninja("build")[1] == 0
    before = generated("build")

    ops.write_text(OPERATORS.replace("Tensor self", "Tensr self"))
    output, status = ninja("build")
    assert status == 1 and f"{ops}:2:15: error: " in output
    assert generated("build") == before

    # With these operators, the source is larger than the folder's list of outputs, which is written first.
    more = "".join(f"- func: more{number}(Tensor self) -> Tensor\n" for number in range(20))
    ops.write_text(OPERATORS.replace("first", "third") + more)
    assert main(["library", *call, str(tmp_path / "fresh")]) == 0
    output, status = ninja("build", restrict=disk_of(len(generated("fresh")["ops_ops.cpp"]) - 1))
    assert status != 0 and "ops_ops.cpp: File too large\n" in output
    assert ninja("build")[1] == 0
    assert generated("build") == generated("fresh") != before
