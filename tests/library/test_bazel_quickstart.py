"""What the README promises of the quickstart."""

import math
import re
import subprocess
import sys

import pytest

from tests.support.bazel.workspace import ROOT

FOLDER = ROOT / "examples/quickstart"


def test_a_user_writes_30_lines_or_fewer():
    written = [path for path in FOLDER.iterdir() if path.is_file() and path.name != "quickstart.py"]
    assert {path.suffix for path in written} == {".bazel", ".h", ".yaml"}
    assert sum(len(path.read_text().splitlines()) for path in written) <= 30


@pytest.mark.cpp
def test_it_prints_values_gradient_and_vmap():
    command = [sys.executable, ROOT / "tools/bazel", "run", "//examples/quickstart"]
    output = subprocess.check_output(command, cwd=ROOT, text=True)
    sections = re.split(r"^(values|gradient|vmap)\b", output, flags=re.MULTILINE)[1:]
    printed = {
        name: [float(each) for each in re.findall(r"-?\d\.\d+", text)]
        for name, text in zip(sections[::2], sections[1::2], strict=True)
    }
    inputs = [-4, -1, 0, 1, 4]
    expected = {
        "values": [2 * math.tanh(x / 2) for x in inputs],
        "gradient": [1 / math.cosh(x / 2) ** 2 for x in inputs],
        "vmap": [math.tanh(scale * x) for scale in (1, 2) for x in inputs],
    }
    assert printed == {name: pytest.approx(values, abs=1e-4) for name, values in expected.items()}
