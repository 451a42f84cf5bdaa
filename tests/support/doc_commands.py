"""Finds the commands in the docs and in `--help`, and runs them as a reader would."""

import os
import re
import shutil
import subprocess
import textwrap
from typing import NamedTuple

from tests.support.trees import ATEN, ROOT
from torchgen_lib.cli.main import COMMANDS, command_module

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")), *sorted(ROOT.glob("examples/**/*.md"))]
FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.M | re.S)
# A loop, or a line with those that continue it.
_COMMAND = re.compile(r"^for .*?^done$|^[^\s#](?:\\\n|[^\n])*", re.M | re.S)


class Block(NamedTuple):
    place: str
    commands: list[str]
    shown: str | None = None
    """The YAML just above it, which the reader saves under the first name that the commands give."""


def code_blocks(page):
    """Returns the text of each fenced block of a page."""
    return [text for _, _, text in FENCE.findall(page.read_text())]


def blocks_of(page):
    text, above = page.read_text(), None
    for fence in FENCE.finditer(text):
        if fence[2] == "sh":
            adjacent = above and above[2] == "yaml" and not text[above.end() : fence.start()].strip()
            place = f"{page.relative_to(ROOT)}:{text.count(chr(10), 0, fence.start()) + 1}"
            yield Block(place, _COMMAND.findall(textwrap.dedent(fence[3])), above[3] if adjacent else None)
        above = fence


def all_blocks():
    for page in PAGES:
        yield from blocks_of(page)
    for name in COMMANDS:
        examples = re.search(r"^examples?:\n((?:  .*\n)+)", command_module(name).__doc__, re.M)
        yield Block(f"{name} --help", _COMMAND.findall(textwrap.dedent(examples[1])))


def readers_folder(block, folder):
    """Fills a folder with the examples, PyTorch's files, and the files of the example whose YAML the block names."""
    shutil.copytree(ROOT / "examples", folder / "examples", ignore=shutil.ignore_patterns("build", "__pycache__"))
    for link, target in {
        "aten/src/ATen": ATEN,
        "tools/autograd": ATEN.parent / "autograd",
        "pytorch": ATEN.parents[2] / "torch",
        "rules_torchgen": ROOT,
    }.items():
        (folder / link).parent.mkdir(parents=True, exist_ok=True)
        (folder / link).symlink_to(target)
    for name in re.findall(r"(?<!\S)\w+\.yaml\b", "\n".join(block.commands))[:1]:
        for example in sorted(folder.glob(f"examples/*/{name}"))[:1]:
            shutil.copytree(example.parent, folder, dirs_exist_ok=True)
        if block.shown:
            (folder / name).write_text(block.shown)
    return folder


def run_commands(commands, folder, programs, **variables):
    """Runs the commands in one shell, with the folder `programs` first on the path, and returns what they print."""
    environment = {**os.environ, "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    environment.pop("PYTHONPATH", None)
    # `set -e` would go on after the first half of `a && b` fails.
    script = "".join(f"{{ {command}\n}} || exit\n" for command in commands).replace(" ~/", f" '{folder}'/")
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", script],
        cwd=folder,
        env={**environment, **variables},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, f"{script}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
    return done.stdout
