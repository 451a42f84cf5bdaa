"""Each example of an operator file in the manual gives a library, with no warning."""

import re

import pytest

from tests.support.libraries import run_command, write_files
from tests.support.trees import ROOT

PAGES = ("operators", "schemas", "existing-functions", "ufuncs", "results")
OPERATOR_FILE = re.compile(r"^```yaml\n(- func:.*?)^```", re.M | re.S)
# The generator only looks for the names of the functions that the examples use.
HEADER = """
namespace legacy { void accumulate(); void tile(); void tile_shape(); void tile_with_gradient(); }
namespace myops::ufunc { void softclip(); }
"""


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_generate(page, tmp_path, capsys):
    examples = OPERATOR_FILE.findall((ROOT / f"docs/{page}.md").read_text())
    assert examples
    for number, example in enumerate(examples):
        source = write_files(tmp_path / f"in{number}", {"ops.yaml": example, "functions.h": HEADER})
        status = run_command("library", source, tmp_path / f"out{number}")
        assert (status, capsys.readouterr().err) == (0, ""), example
