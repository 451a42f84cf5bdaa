"""The commands that load ATen end without Python's ordinary exit, unless something waits for it."""

import subprocess
import sys

import pytest

from tests.support.trees import ROOT, source_tree

# Only an ordinary exit lets the `finally` run.
PROGRAM = """
import sys
{set_up}
from torchgen_lib.cli.main import run_program
print("started")
try:
    run_program()
finally:
    print("ordinary")
"""
NEEDS_MONITORING = pytest.mark.skipif(sys.version_info < (3, 12), reason="sys.monitoring is new in Python 3.12")


@pytest.mark.parametrize(
    ("set_up", "printed"),
    [
        ("import atexit; atexit._clear()", ["started"]),  # The environment may have handlers of its own.
        ("import atexit; atexit.register(print, 'handler')", ["started", "ordinary", "handler"]),
        ("import cProfile; cProfile.Profile().enable()", ["started", "ordinary"]),
        pytest.param("sys.monitoring.use_tool_id(4, 'tool')", ["started", "ordinary"], marks=NEEDS_MONITORING),
    ],
)
def test_the_exit_is_quick_unless_something_waits(tmp_path, set_up, printed):
    source = source_tree(tmp_path / "ATen", "- func: first(Tensor self) -> Tensor\n")
    command = [sys.executable, "-c", PROGRAM.format(set_up=set_up), "aten", "-s", source, "-d", tmp_path / "out"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert done.stdout.split() == printed
    assert (tmp_path / "out/Functions.h").exists()
