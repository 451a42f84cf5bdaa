"""What all commands share: help, the version, and how faults are printed."""

import argparse
import json
import os
import pty
import re
import subprocess
import sys

import pytest

from tests.support.libraries import write_files
from tests.support.trees import ROOT, source_tree
from torchgen_lib import __version__
from torchgen_lib.cli.main import COMMANDS, command_module, main

BACKEND = "{backend: Lazy, cpp_namespace: mine, ir_gen: [f]}"
SUBCLASS = "from torchgen_lib import GenLazyIR\nclass Mine(GenLazyIR):\n    def lowering_function({}): {}\n"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """In a folder that has a small ATen."""
    monkeypatch.chdir(source_tree(tmp_path, "- func: f(Tensor self) -> Tensor\n  dispatch: {CPU: f}"))

    def run(line, **files):
        write_files(tmp_path, {name.replace("_", "."): text for name, text in files.items()})
        try:
            status = main(line.split())
        except SystemExit as exit:
            status = exit.code
        return status, *capsys.readouterr()

    return run


def test_the_version_and_the_list_of_commands(run):
    assert run("--version") == (0, f"torchgen-lib {__version__}\n", "")
    assert re.findall(r"^    (\w[\w-]*)", run("--help")[1], re.M) == list(COMMANDS)


def test_only_the_chosen_command_is_imported():
    program = "import sys; from torchgen_lib.cli.main import main; main(['schema']); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).split()
    assert [name for name in COMMANDS if command_module(name).__name__ in modules] == ["schema"]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_and_explains_each_flag(command, run):
    status, text, _ = run(f"{command} --help")
    assert status == 0
    assert re.search(rf"^examples?:\n  torchgen-lib {command} ", text, re.M)
    assert "--format" in text and not re.search(r"--\w+_\w+", text)
    parser = argparse.ArgumentParser()
    command_module(command).add_arguments(parser)
    assert [action.dest for action in parser._actions if not action.help] == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "give a command; the commands are"),
        ("libary", "unknown command 'libary'; did you mean 'library'?"),
        ("aten --shard=2", "--shard is not supported; did you mean '--shards'?"),
        ("aten --format xml", "invalid choice: 'xml'"),
        ("backend -s x -o y --dry-run Flase", "expected True or False, not 'Flase'"),
    ],
)
def test_a_wrong_call(line, message, run):
    status, out, err = run(line)
    assert (status, out) == (2, "") and message in err


@pytest.mark.parametrize(
    "line",
    [
        "library bad.yaml --namespace myops -d out",
        "ninja bad.yaml --namespace myops -d out",
        "aten -d out --op-selection-yaml-path bad.yaml",
        "backend -s bad.yaml -o out",
        "lazy -s bad.yaml -o out",
        "executorch --functions-yaml-path bad.yaml -d out",
        "explain f --ops bad.yaml --namespace myops",
    ],
)
def test_faults_as_json(line, run):
    status, out, err = run(f"{line} --aten . --format json", bad_yaml="\n- a: b: c\n")
    assert (status, err) == (1, "")
    assert [(each["file"], each["line"], each["severity"]) for each in json.loads(out)] == [("bad.yaml", 2, "error")]


def test_json_is_one_array_with_the_warnings(run):
    line = "lazy -s b.yaml -o out --aten . --format json"
    assert run(line, b_yaml=BACKEND) == (0, "[]\n", "")
    status, out, err = run(line + " --gen-ts-lowerings")
    assert (status, err) == (0, "")
    assert [(each["severity"], "--node-base TsNode" in each["help"]) for each in json.loads(out)] == [("warning", True)]


@pytest.mark.parametrize(
    ("environment", "coloured"),
    [({}, True), ({"NO_COLOR": "1"}, False), ({"NO_COLOR": ""}, True), ({"TERM": "dumb"}, False)],
)
def test_colour_is_for_a_terminal(environment, coloured, run, monkeypatch):
    line = "library bad.yaml --namespace myops -d out"
    for name, value in {"TERM": "xterm", "NO_COLOR": "", **environment}.items():
        monkeypatch.setenv(name, value)
    assert "\x1b" not in run(line, bad_yaml="[")[2]
    screen, terminal = pty.openpty()
    with open(terminal, "w", buffering=1) as stderr, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", stderr)
        run(line)
        shown = os.read(screen, 1000)
    os.close(screen)
    assert b"error:" in shown and (b"\x1b[" in shown) == coloured


@pytest.mark.parametrize(
    ("method", "flags", "message"),
    [
        (("self", "return ''"), "", "TypeError: "),
        (("self, schema", "pass"), "", "Error: "),
        (("self, schema", "return ''"), "--gen-ts-lowerings", "Mine does not derive from GenTSLazyIR"),
    ],
)
def test_a_subclass_that_does_not_fit(method, flags, message, run):
    line = f"lazy -s b.yaml -o out --aten . --subclasses s.py {flags}"
    status, _, err = run(line, b_yaml=BACKEND, s_py=SUBCLASS.format(*method))
    assert status == 1 and err.startswith("s.py: error: ") and message in err
