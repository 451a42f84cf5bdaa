"""Every schema that PyTorch registers is generated, compiled and called with real values."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.support.built_library import build_library, run_checks
from tests.support.libraries import run_command

HERE = Path(__file__).parent / "schemas"


def write_library(folder, schemas):
    """Writes the library of `HERE`, and for each schema an operator that forwards to the one in `torch.ops.python`."""
    shutil.copytree(HERE, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.py", "__pycache__"))
    with (folder / "ops.yaml").open("a") as file:
        for number, schema in enumerate(schemas):
            file.write(f'- func: {json.dumps(schema)}\n  dispatch: {{"CPU, Meta": drawn_{number}}}\n')
    assert run_command("library", folder, folder.parent / "generated") == 0

    header = (folder.parent / "generated/ops_native.h").read_text()
    with (folder / "kernels.cpp").open("a") as file:
        for returns, number, parameters in re.findall(r"TORCH_API (.*) drawn_(\d+)\((.*)\);", header):
            name, _, overload = schemas[int(number)].partition("(")[0].partition(".")
            names = re.findall(r" (\w+)(?:, |$)", re.sub(r'".*?"', "", parameters))
            arguments = ", ".join([f'"{name}"', f'"{overload}"', *names])
            file.write(f"\n{returns} myops::native::drawn_{number}({parameters}) {{\n")
            file.write(f"  return forwarding::forward<{returns}>({arguments});\n}}\n")
    return folder


def build_drawn(folder, seed, count):
    from tests.library.schemas import drawn  # It imports torch.

    schemas = [operator.schema for operator in drawn.operators(seed, count)]
    return build_library(write_library(folder / "source", schemas), folder / "build")


@pytest.mark.cpp
@pytest.mark.parametrize(("seed", "count"), [(0, 24), pytest.param(1, 120, marks=pytest.mark.slow)])
def test_drawn_schemas(seed, count, tmp_path):
    build = build_drawn(tmp_path, seed, count)
    # If pytest captures Dynamo's logs, Dynamo takes the time to write them.
    more = [HERE / "written_checks.py", "-p", "no:logging"]
    output = run_checks(HERE / "drawn_checks.py", build, *more, SEED=str(seed), COUNT=str(count))
    passed, skipped = (sum(map(int, re.findall(rf"(\d+) {word}", output))) for word in ("passed", "skipped"))
    assert passed > 5 * skipped
