"""The tutorial's code is the tested examples': each block is an excerpt of the file that was linked last before it."""

import re
import textwrap
from pathlib import Path

import pytest

DOCS = Path(__file__).resolve().parents[2] / "docs"
TEXT = (DOCS / "tutorial.md").read_text()
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
EXAMPLE_LINK = re.compile(r"\]\((\.\./(?:examples|tests)/[^)]+)\)")


def excerpts():
    for block in BLOCK.finditer(TEXT):
        if block[1] != "sh":
            link = EXAMPLE_LINK.findall(TEXT, 0, block.start())[-1]
            yield pytest.param(DOCS / link, block[2], id=Path(link).name)


def is_excerpt(block, source):
    """Whole consecutive lines, which may be indented in the source."""
    wanted, lines = block.splitlines(), source.splitlines()
    windows = ("\n".join(lines[start : start + len(wanted)]) for start in range(len(lines)))
    return any(textwrap.dedent(window).splitlines() == wanted for window in windows)


@pytest.mark.parametrize(("path", "block"), list(excerpts()))
def test_block_is_an_excerpt(path, block):
    assert block.strip()
    assert is_excerpt(block, path.read_text()), f"not in {path.resolve()}:\n{block}"


def test_a_changed_block_is_no_excerpt():
    source = "a:\n  b\n  c\n  d\n"
    assert is_excerpt("b\nc\n", source)
    assert not any(is_excerpt(block, source) for block in ("b\nd\n", "b\n  c\n", "a\n", "d\ne\n"))


def test_every_operator_file_is_shown():
    shown = {case.values[0].resolve() for case in excerpts()}
    files = {path for name in ("quickstart", "ops") for path in (DOCS.parent / "examples" / name).glob("*.yaml")}
    assert files and files <= shown
