"""Work on several cores gives the results and the errors of work on one.

Each case runs in a new interpreter, since a process that has threads, as pytest's may, starts no copies.
"""

import os
import subprocess
import sys
import textwrap

import pytest

from tests.support.trees import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="copies are started only on Linux")

START = """
import os, select, signal, threading, time
from torchgen_lib.support.parallel import Background, parallel_map
os.sched_getaffinity = lambda _: range(3)
parent = os.getpid()
open_files = os.listdir("/proc/self/fd")

def in_copy():
    return os.getpid() != parent
"""
NOTHING_IS_LEFT = """
assert os.listdir("/proc/self/fd") == open_files
try:
    print("a process is left:", os.waitpid(-1, os.WNOHANG))
except ChildProcessError:
    pass
"""


def output_of(program):
    command = [sys.executable, "-c", START + textwrap.dedent(program) + NOTHING_IS_LEFT]
    done = subprocess.run(command, env={**os.environ, "PYTHONPATH": str(ROOT)}, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def test_the_results_keep_their_order_and_copies_make_some():
    program = """
        taken, on_taken = os.pipe()
        def work(number):
            if in_copy():
                os.write(on_taken, b"x")
            else:
                select.select([taken], [], [])  # Waits until a copy has had an item.
            return str(number) * 1000, in_copy()
        texts, by_copy = zip(*parallel_map(work, range(600)))
        print(list(texts) == [str(number) * 1000 for number in range(600)], any(by_copy))
        os.close(taken), os.close(on_taken)
    """
    assert output_of(program) == "True True"


def test_the_error_is_that_of_the_first_faulty_item():
    program = """
        try:
            parallel_map(lambda number: {0: 0, 1: 1, 2: 2}[number], range(100))
        except KeyError as error:
            print(error)
    """
    assert output_of(program) == "3"


@pytest.mark.parametrize(
    "trouble",
    [
        "def trouble(): os.kill(os.getpid(), signal.SIGKILL)",
        "def trouble(): raise KeyboardInterrupt",
        "def trouble(): raise SystemExit(0)",
        "trouble = int; signal.signal(signal.SIGCHLD, signal.SIG_IGN)",
        "trouble = int; os.fork = lambda: os.close(-1)",
    ],
)
def test_the_work_of_a_failed_copy_is_done_here(trouble):
    program = f"""
        {trouble}
        def work(number=7):
            if in_copy():
                trouble()
            return number
        with Background(work) as background:
            print(background.result(), parallel_map(work, range(100)) == list(range(100)))
    """
    assert output_of(program) == "7 True"


def test_an_error_here_stops_the_copy():
    program = """
        try:
            with Background(lambda: time.sleep(1000)):
                raise KeyboardInterrupt
        except KeyboardInterrupt:
            print("stopped")
    """
    assert output_of(program) == "stopped"


@pytest.mark.parametrize(
    ("set_up", "is_copy"),
    [
        ("", True),
        ("os.sched_getaffinity = lambda _: [0]", False),
        ("threading.Thread(target=time.sleep, args=[1000], daemon=True).start()", False),
    ],
)
def test_a_copy_needs_a_spare_core_and_no_threads(set_up, is_copy):
    assert output_of(f"{set_up}\nwith Background(in_copy) as work: print(work.result())") == str(is_copy)
