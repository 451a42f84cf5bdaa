"""Runs `torchgen-lib executorch`, and reads what it or ExecuTorch's own generator wrote."""

import re

from tests.support.skips import CORPUS
from tests.support.trees import ROOT
from torchgen_lib.cli.main import main

FEATURES = ROOT / "tests/executorch/features"
THEIR_FILES = CORPUS / "executorch"
PORTABLE = THEIR_FILES / "kernels/portable/functions.yaml"


def run_executorch(output, *flags):
    """Runs `torchgen-lib executorch`, and returns the exit status."""
    try:
        return main(["executorch", "-d", str(output), *map(str, flags)])
    except SystemExit as exit:
        return exit.code


def registered(folder):
    """Returns the kernel that is called for each operator and key."""
    found = {}
    for path in folder.glob("Register*Kernels_*.cpp"):
        text = path.read_text()
        for name, key, wrapper in re.findall(r'Kernel\("(.*?)", (?:"(.*?)", )?&(\w+)\)', text):
            assert (name, key or "default") not in found
            found[name, key or "default"] = re.search(
                r"\w+::(native::\w+|call)(?=\()", text.split(f"void {wrapper}(")[1]
            )[0]
    return found
