"""Runs the golden cases: small inputs whose whole output is checked in.

A case is a folder `tests/PRODUCT/golden/CASE/` that holds

- its input files;
- `command`, the shell commands that generate the output from inside that folder;
- `expected/`, that output.

`tests/test_golden.py` compares each case's output with `expected/`. `tools/update-golden` runs this module, which
writes `expected/` again.

The templates under `golden/` stand in for PyTorch's. They hold only the placeholders, each under a comment with its
name, so the expected files show just the generated code. For the same reason, `expected/` leaves out a library's copies
of the support headers.
"""

import contextlib
import os
import shlex
import shutil
import tempfile
from pathlib import Path

from torchgen_lib.cli.main import main

TESTS = Path(__file__).resolve().parents[1]
SUPPORT_HEADERS = TESTS.parent / "templates/include"
EXPECTED = "expected"


def all_cases():
    """Returns the folder of every case."""
    return sorted(command.parent for command in TESTS.glob("*/golden/*/command"))


def generate(case):
    """Runs a case's commands with a temporary folder in place of `expected/`, and returns the files by path."""
    lines = (case / "command").read_text().replace("\\\n", " ").splitlines()
    with tempfile.TemporaryDirectory() as output, _working_directory(case):
        for line in lines:
            words = shlex.split(line, comments=True)
            if words:
                _run([_redirected(word, output) for word in words])
        files = read_files(Path(output))
    return {path: data for path, data in files.items() if not _is_copy_of_a_support_header(path, data)}


def _is_copy_of_a_support_header(path, data):
    _, folder, name = path.rpartition("include/")
    original = SUPPORT_HEADERS / name
    return bool(folder) and original.is_file() and original.read_bytes() == data


def read_files(folder):
    """Returns the bytes of each file by its path. The generator's hidden lists of its own outputs are left out."""
    paths = [path for path in folder.rglob("*") if path.is_file() and not path.match(".*.outputs")]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _redirected(word, output):
    if word == EXPECTED or word.startswith(f"{EXPECTED}/"):
        return output + word.removeprefix(EXPECTED)
    return word


def _run(words):
    """Runs `torchgen-lib ARGUMENTS` or `torchgen-lib ARGUMENTS > FILE` in this process, which is quicker."""
    program, *arguments = words
    assert program == "torchgen-lib", f"a golden case can only run torchgen-lib, not {program}"
    if arguments[-2] == ">":
        with open(arguments[-1], "w", encoding="utf-8") as file, contextlib.redirect_stdout(file):
            status = main(arguments[:-2])
    else:
        status = main(arguments)
    assert status == 0, f"{shlex.join(words)} failed in {Path.cwd()}"


@contextlib.contextmanager
def _working_directory(folder):
    before = Path.cwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)


def update(case):
    """Makes `expected/` hold exactly what the case generates. Returns whether that changed it."""
    files = generate(case)
    folder = case / EXPECTED
    if files == read_files(folder):
        return False
    shutil.rmtree(folder, ignore_errors=True)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return True


if __name__ == "__main__":
    for case in all_cases():
        outcome = "updated" if update(case) else "unchanged"
        print(f"{outcome:<11}{case.relative_to(TESTS.parent)}")
