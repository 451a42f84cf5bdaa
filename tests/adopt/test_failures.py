"""`torchgen-lib adopt` when a library does not load, or its files cannot be written.

Importing torch takes seconds, and these tests are not about torch. So the child gets a stand-in with no operators.
"""

import fcntl
import sys
import time

import pytest

from tests.support.libraries import write_files
from tests.support.trees import SITE
from torchgen_lib.adopt.child import Loaded
from torchgen_lib.adopt.model import BuiltKernel, BuiltOperator
from torchgen_lib.cli import adopt
from torchgen_lib.cli.main import main

EMPTY_TORCH = """
    from types import SimpleNamespace as Some

    print("torch's own words")
    __version__ = "0"
    _C = Some(_dispatch_get_all_op_names=list)
    library = Some(Library=Some(define=None, impl=None))
"""


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"torch.py": EMPTY_TORCH}))

    def run(line, **modules):
        write_files(tmp_path, {f"{name}.py": text for name, text in modules.items()})
        try:
            status = main(["adopt", *line.split()])
        except SystemExit as exit:
            status = exit.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def two_namespaces(monkeypatch):
    """Stands in for the child. The place of the kernel would end a comment."""
    kernels = (BuiltKernel("CPU", "a\n- b\x00.cpp:1", in_python=False, falls_through=False),)
    operators = [
        BuiltOperator(name, f"{name}(Tensor _0) -> Tensor _0", "", 0, (), kernels, False, "fakes")
        for name in ("left::f", "left::g", "right::f")
    ]
    monkeypatch.setattr(adopt, "load_in_child", lambda *_: Loaded(operators, "0", str(SITE / "torch"), []))


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("", ["it loads, but defines no operator", "pybind11"]),
        ("\n1 / 0", ["loading it raised ZeroDivisionError: division by zero (at ", "mine.py:2)"]),
        ("import absent", ["No module named 'absent'", "help: give --python"]),
        ("raise SystemExit(0)", ["loading it raised SystemExit: 0"]),
        ("input()", ["loading it raised EOFError"]),
        ("import os; os._exit(0)", ["loading it ended Python, with the exit status 0"]),
        ("import os; print('why'); os.kill(os.getpid(), 9)", ["loading it crashed Python: Killed", "was:\n  why\n"]),
        ("import os; os.write(2, b'x' * 10**7 + b'\\xff\\x1b'); os._exit(3)", ["status 3", "x\\xff\\x1b\n"]),
    ],
)
def test_a_library_that_does_not_load(code, expected, run):
    status, out, err = run("fine mine", fine="", mine=code)
    assert (status, out) == (1, "") and err.startswith("mine: error: ")
    assert [text for text in expected if text not in err] == []
    assert "torch's own words" not in err and len(err) < 3000


def test_the_error_names_the_library_that_failed(run):
    assert run("first second", first="1 / 0", second="")[2].startswith("first: error: ")


def test_a_library_that_hangs_is_stopped_with_the_processes_that_it_started(run):
    code = (
        "import fcntl, os, time; lock = open('lock', 'w'); fcntl.flock(lock, fcntl.LOCK_EX); os.fork(); time.sleep(60)"
    )
    status, _, err = run("mine --timeout 1.5", mine=code)
    assert status == 1 and "loading it did not end in 1.5 seconds" in err and "longer --timeout" in err
    with open("lock") as lock:
        for _ in range(500):
            try:
                return fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(0.01)
    pytest.fail("a process still holds the lock")


def test_a_python_without_torch(run):
    status, _, err = run(f"mine --python {sys.executable}", torch="import absent")
    assert status == 1 and err.startswith(f"{sys.executable}: error: importing torch raised ModuleNotFoundError")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("libabsent.so", "libabsent.so is neither a file nor the name of a module"),
        ("./", "./ is a folder"),
        ("mine --python absent", "--python: absent is not a program"),
        ("mine --timeout nan", "--timeout takes a positive number"),
        ("mine --force", "--force is for the files of -d"),
    ],
)
def test_a_wrong_call(line, message, run):
    status, _, err = run(line)
    assert status == 2 and message in err


def test_several_namespaces_need_a_choice(run, two_namespaces):
    status, out, err = run("mine")
    assert (status, out) == (1, "") and "there are operators in left (2), right (1)" in err and "--namespace" in err
    assert "did you mean 'right'?" in run("mine --namespace rihgt")[2]
    status, out, err = run("mine --namespace right")
    assert (status, err) == (0, "") and "left::" not in out
    assert "    CPU: ::TODO::f_CPU  # in C++, at a\\n- b\\x00.cpp:1\n" in out
    assert "PyTorch inferred this schema" in out and "by the module fakes" in out


def test_a_file_is_replaced_only_when_asked(run, two_namespaces, tmp_path):
    mine = write_files(tmp_path / "ops", {"right.yaml": "my edits"}) / "right.yaml"
    status, _, err = run("mine -d ops")
    assert status == 1 and err.startswith("ops/right.yaml: error: this file exists already")
    assert list(mine.parent.iterdir()) == [mine] and mine.read_text() == "my edits"
    assert run("mine -d ops --force") == (0, "", "")
    assert "right::f" in mine.read_text() and "left::g" in mine.with_name("left.yaml").read_text()
