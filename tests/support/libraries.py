"""Small operator libraries, and the command that generates them."""

import textwrap

from tests.support.trees import ROOT
from torchgen_lib.cli.main import main

FEATURES = ROOT / "tests/library/features"
QUICKSTART = ROOT / "examples/quickstart"


def write_files(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(textwrap.dedent(text))
    return folder


def flags_for(folder):
    """Returns the arguments that give a command every YAML file and header in the folder."""
    derivatives = sorted(folder.glob("derivatives*.yaml"))
    flags = [path for path in sorted(folder.glob("*.yaml")) if path not in derivatives]
    flags += [word for path in derivatives for word in ("--derivatives", path)]
    return [*flags, *(word for path in sorted(folder.glob("*.h")) for word in ("--header", path))]


def run_command(command, folder, output, *flags, namespace="myops"):
    """Runs a command on the library in the folder, and returns the exit status."""
    try:
        return main([command, *map(str, [*flags_for(folder), "--namespace", namespace, "-d", output, *flags])])
    except SystemExit as exit:
        return exit.code
