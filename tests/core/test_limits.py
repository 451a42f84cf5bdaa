"""A file past a limit is refused by the limit's name, and one at the limit is read."""

import pytest

from tests.support.samples import run
from torchgen_lib.load.yaml.document import MAX_FAULTS
from torchgen_lib.load.yaml.limits import MAX_ANCHORS, MAX_DEPTH, MAX_TEXT, MAX_VALUES
from torchgen_lib.support.source_text import MAX_FILE_BYTES


def nested(depth, inside=""):
    return "[" * depth + inside + "]" * depth


def aliases(first, levels, spelling="[{}]"):
    lines = [f"- &a{i + 1} {spelling.format(', '.join([f'*a{i}'] * 9))}" for i in range(levels)]
    return "\n".join(["debug_info:", f"- &a0 {first}", *lines])


PAST = {
    "size": (lambda: "#" * MAX_FILE_BYTES + "\n", "1:1", "larger than the limit of 8 MB"),
    "depth": (lambda: "debug_info: " + nested(MAX_DEPTH), "1:44", "nested more than the limit of 32"),
    "unclosed depth": (lambda: "[" * 1_000_000, "1:", "nested more than"),
    "block depth": (lambda: "- " * 1_000_000, "1:65", "nested more than"),
    "depth by alias": (lambda: f"a: &a {nested(20)}\nb: {nested(20, '*a')}", "2:24", "nested more than"),
    "values": (
        lambda: "debug_info: [\n" + "a,\n" * MAX_VALUES + "]",
        "199999:1",
        "more values than the limit of 200,000",
    ),
    "anchors": (lambda: "debug_info:\n" + "- &a b\n" * (MAX_ANCHORS + 1), "20002:3", "more anchors than the limit"),
    "text": (lambda: "debug_info: " + "a" * (MAX_TEXT + 1), "1:13", "longer than the limit of 20,000 characters"),
    "aliases": (lambda: aliases("a", 20), "8:", "aliases expanded, this file is past the limit of 200,000 values"),
    "merges": (lambda: aliases("{a: b}", 20, "{{<<: [{}]}}"), "7:", "aliases expanded"),
    "aliased text": (lambda: aliases("a" * MAX_TEXT, 3), "5:", "aliases expanded, this file is past the limit of 8 MB"),
    "cycle": (lambda: "debug_info: &a [*a]", "1:17", "has no anchor that ends before it"),
}
WITHIN = {
    "size": lambda: "operators: {}\n".ljust(MAX_FILE_BYTES, "#"),
    "depth": lambda: "debug_info: " + nested(MAX_DEPTH - 1),
    "anchors": lambda: "debug_info:\n" + "- &a b\n" * MAX_ANCHORS,
    "text": lambda: "debug_info: " + "a" * MAX_TEXT,
    "aliases": lambda: aliases("a", 5),
}


def check(tmp_path, text):
    (tmp_path / "f.yaml").write_text(text)
    return run("check", tmp_path / "f.yaml")


@pytest.mark.parametrize("name", PAST)
def test_past_a_limit(name, tmp_path, capsys):
    text, place, message = PAST[name]
    assert check(tmp_path, text()) == 1
    first, *rest = capsys.readouterr().err.splitlines()
    assert f"f.yaml:{place}" in first
    assert message in first
    assert len("".join(rest)) < 500


@pytest.mark.parametrize("name", WITHIN)
def test_within_a_limit(name, tmp_path):
    assert check(tmp_path, WITHIN[name]()) == 0


def test_a_file_with_no_end(capsys):
    assert run("check", "/dev/zero") == 1
    assert "larger than the limit" in capsys.readouterr().err


def test_the_report_of_one_file_has_an_end(tmp_path, capsys):
    assert check(tmp_path, "- func: a\n" * (2 * MAX_FAULTS)) == 1
    errors = [line for line in capsys.readouterr().err.splitlines() if ": error: " in line]
    assert len(errors) == MAX_FAULTS + 1
    assert "more than 500 faults" in errors[-1]
