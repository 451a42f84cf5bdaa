"""The reader of simple YAML gives the full parser's nodes for every text that it takes, and takes none with a fault."""

import random

import pytest

from tests.support.mutations import mutated
from tests.support.trees import ATEN, ROOT, TAGS
from torchgen_lib.load.yaml.limits import MAX_DEPTH, MAX_TEXT, MAX_VALUES
from torchgen_lib.load.yaml.lines import Lines
from torchgen_lib.load.yaml.parser import YamlParser
from torchgen_lib.load.yaml.simple import read_simple_yaml

PYTORCHS_FILES = [ATEN / "native/native_functions.yaml", TAGS, *sorted((ATEN.parent / "autograd").glob("*.yaml"))]
EVERY_FORM = """\
# A comment, with é and a\ttab.
- func: add(Tensor a, str b="x", int[] c=[0,1]) -> Tensor  # A remark.
  dispatch:   # Another.
    CPU, CUDA: a::b#c

    Meta:
  tags: [a, 'b', "c", null]
  none: {}
  precomputed:
  - dim -> int dim
  -   ~
  kernels:
    - arg_meta: null
      name: 'one'
-   desc: |
      Text: # no comment
        # nor this

      - end
    self: "f(\\"x\\")
       + g: y"  # The end.
- -plain
- []
"""
SMALL_PIECES = [" ", "  ", "\n", "\n\n", "\n  ", "- ", ": ", ":", " #", "#", "'", '"', "\\", "|", ",", "null", "a", "]"]


def described(node):
    """Returns all that a reader can learn from a node."""
    value = node.value
    if isinstance(value, list):
        value = [described(item) for item in value]
    elif isinstance(value, dict):
        value = tuple((key, described(item)) for key, item in value.items())
    return value, node.mark.line, node.mark.column, node.key and described(node.key)


def is_taken(text):
    """True if the text is simple, in which case the full parser must agree."""
    root = read_simple_yaml(text)
    if root is None:
        return False
    faults = []
    documents = YamlParser(Lines(text), faults.append, lambda node: None).parse(text)
    assert [fault.message for fault in faults] == [], text
    assert [described(document) for document in documents] == [described(root)], text
    return True


def edited(rng, text):
    """Returns the text after a few edits of the characters that give YAML its structure."""
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(text) + 1)
        text = text[:start] + rng.choice(["", *SMALL_PIECES]) + text[start + rng.choice([0, 0, 1, 2, 9]) :]
    return text


def fuzzed(rng, text):
    return mutated(rng, text).decode(errors="surrogateescape")


@pytest.mark.parametrize("path", PYTORCHS_FILES, ids=lambda path: path.name)
def test_pytorchs_files_are_simple(path):
    assert is_taken(path.read_text())


def test_our_own_files():
    paths = [*ROOT.glob("examples/*/*.yaml"), *ROOT.glob("tests/*/golden/*/*.yaml"), *ROOT.glob("tests/*/cases/*.yaml")]
    assert sum(is_taken(path.read_text(errors="surrogateescape")) for path in paths) > 10


def test_each_start_of_a_text():
    assert is_taken(EVERY_FORM)
    assert sum(is_taken(EVERY_FORM[:end]) for end in range(len(EVERY_FORM))) > 100


@pytest.mark.parametrize("edit", [edited, fuzzed])
def test_random_edits(edit):
    assert sum(is_taken(edit(random.Random(seed), EVERY_FORM)) for seed in range(1500)) > 200


@pytest.mark.parametrize(
    "text",
    [
        lambda: "a: " + "b" * (MAX_TEXT + 1),
        lambda: "a: |\n" + " b\n" * MAX_TEXT,
        lambda: "a: '" + f" {'b' * (MAX_TEXT // 2)}\n" * 3 + " '",
        lambda: "".join(f"{' ' * depth}a:\n" for depth in range(MAX_DEPTH + 1)),
        lambda: "".join(f"{'  ' * depth}- a:\n" for depth in range(MAX_DEPTH // 2)) + " " * MAX_DEPTH + "- b",
        lambda: "- a: b\n" * (MAX_VALUES // 3 + 1),
    ],
)
def test_a_text_past_a_limit_is_left_to_the_full_parser(text):
    assert read_simple_yaml(text()) is None
