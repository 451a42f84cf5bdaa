"""`torchgen-lib adopt` on small libraries, which it loads into the real torch."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.trees import ROOT
from torchgen_lib.cli.main import main

pytestmark = pytest.mark.reference

HERE = Path(__file__).parent


def python(*arguments, folder=HERE):
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    return subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True)


def adopt(*arguments, folder=HERE):
    return python("-m", "torchgen_lib", "adopt", *arguments, folder=folder)


@pytest.fixture(scope="module")
def adopted(tmp_path_factory):
    """The folder with the files of `python_library.py`, and the warnings."""
    folder = tmp_path_factory.mktemp("adopted") / "new"
    done = adopt("python_library", "-d", folder, "--format", "json")
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return folder, json.loads(done.stdout)


@pytest.fixture(scope="module")
def entries(adopted):
    """The text of each entry of the namespace `garden` with its comments, by the operator's name."""
    _, *paragraphs = (adopted[0] / "garden.yaml").read_text().split("\n\n")
    return {text.partition("func: garden::")[2].partition("(")[0]: text for text in paragraphs}


def keys_of(entry):
    return list(yaml.safe_load(entry)[0]["dispatch"])


def comments_of(entry):
    return " ".join(line.removeprefix("# ") for line in entry.splitlines() if line.startswith("#"))


def place_of(code):
    lines = (HERE / "python_library.py").read_text().splitlines()
    return f"python_library.py:{next(number for number, line in enumerate(lines, 1) if code in line)}"


def test_each_namespace_gets_a_file_that_check_accepts(adopted):
    files = sorted(adopted[0].iterdir())
    assert [path.name for path in files] == ["_Shed.yaml", "drawn.yaml", "garden.yaml", "spelling.yaml"]
    for path in files:
        assert main(["check", str(path)]) == 0


def test_an_entry(entries):
    assert entries["grow"].splitlines() == [
        f"# Defined at {place_of('grow(Tensor')}.",
        "- func: garden::grow(Tensor x, float rate=1e-05) -> Tensor",
        "  tags: [pointwise, pt2_compliant_tag]",
        "  dispatch:",
        f"    CPU: ::TODO::grow_CPU  # in Python, at {place_of('kernel, ' + json.dumps('CPU'))}",
        f"    CUDA: ::TODO::grow_CUDA  # in Python, at {place_of('kernel, ' + json.dumps('CUDA'))}",
    ]


def test_overloads_keep_their_order(entries):
    assert [name for name in entries if name.startswith("water")] == ["water.with_can", "water", "water.amount"]


def test_a_catch_all_kernel_and_no_kernel(entries):
    assert keys_of(entries["water"]) == ["CompositeImplicitAutograd"]
    assert "CompositeExplicitAutograd instead" in entries["water"]
    assert yaml.safe_load(entries["water.amount"])[0]["manual_kernel_registration"] is True


def test_other_registrations_become_advice(entries):
    assert keys_of(entries["prune"]) == ["XLA"]
    comments = comments_of(entries["prune"])
    for expected in (
        f"Meta: in Python, at {place_of('library.register_fake')}. Keep it, or replace it with the key `results`",
        f"Autograd: in Python, at {place_of('register_autograd')}. Keep it, or replace it with formulas",
        f"AutocastCPU: in Python, at {place_of('register_autocast')}. Keep it, or replace it with the key `autocast`",
        f"FuncTorchBatched: in Python, at {place_of('register_vmap')}. Keep it, or replace it with the key `vmap`",
        f"Conjugate: a fallthrough, at {place_of('Conjugate')}. Keep it, since nothing is generated",
    ):
        assert expected in comments


def test_what_custom_op_registers_by_itself_is_not_listed(entries):
    assert keys_of(entries["weed"]) == ["CPU"]
    comments = comments_of(entries["weed"])
    assert comments.startswith(f"Defined at {place_of('custom_op(')}. Remove its `custom_op`.")
    assert not any(f"{key}:" in comments for key in ("Meta", "Autograd", "ADInplaceOrView"))


def test_what_cannot_be_adopted_is_reported(adopted, entries):
    assert yaml.safe_load(entries["twins"]) is None and entries["twins"].startswith("# LEFT OUT: ")
    printed, undefined, refused = adopted[1]
    assert {printed["severity"], undefined["severity"], refused["severity"]} == {"warning"}
    assert printed["help"] == "its last output was:\n  - the garden is open"
    assert undefined["message"].endswith("which are left out: garden::harvest")
    assert refused["message"].startswith("the entry of garden::twins is commented out: ")


def test_each_printed_schema_means_what_was_registered(adopted):
    program = """
import sys, torch, yaml, python_library
from tests.support.grammar import facts

for path, originals in zip(sys.argv[1:], [python_library.SCHEMAS, python_library.DRAWN]):
    texts = [entry["func"].partition("::")[2] for entry in yaml.safe_load(open(path))]
    written = {text.partition("(")[0]: text for text in texts}
    assert len(written) == len(originals) > 0
    for original in originals:
        text = written[original.partition("(")[0]]
        assert facts(torch._C.parse_schema(text)) == facts(torch._C.parse_schema(original)), (text, original)
"""
    spelling, drawn = adopted[0] / "spelling.yaml", adopted[0] / "drawn.yaml"
    done = python("-c", program, spelling, drawn)
    assert done.returncode == 0, done.stderr
    assert "ScalarType a=bfloat16" in spelling.read_text() and "Tensor! a, Tensor!? b" in spelling.read_text()


def test_standard_output_has_only_the_file(adopted):
    done = adopt("python_library.py", "--namespace", "_Shed")
    assert (done.returncode, done.stdout) == (0, (adopted[0] / "_Shed.yaml").read_text())
    assert "warning: it printed while it loaded" in done.stderr


@pytest.mark.cpp
def test_a_shared_library_with_a_missing_symbol(tmp_path):
    (tmp_path / "old.cpp").write_text("int gone(); int value = gone();")
    subprocess.run(["c++", "-shared", "-fPIC", "old.cpp", "-o", "libold.so"], cwd=tmp_path, check=True)
    done = adopt("libold.so", folder=tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("libold.so: error: loading it raised OSError")
    assert "undefined symbol: _Z4gonev" in done.stderr and "help: it was built for another torch" in done.stderr
