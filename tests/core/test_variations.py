"""However a file of any kind is spelt or saved, the output is the same."""

import os
import re
import subprocess
import sys

import pytest
import yaml

from tests.support.samples import KINDS, run, samples
from tests.support.trees import ROOT, contents, run_aten, source_tree


def restyled(text, flow, style=None, **options):
    root = yaml.compose(text)
    for node in walk(root):
        if not isinstance(node, yaml.ScalarNode):
            node.flow_style = flow
        elif not node.tag.endswith("null"):
            node.style = style
    return yaml.serialize(root, **options)


def walk(node):
    yield node
    for item in node.value if isinstance(node.value, list) else ():
        for child in item if isinstance(item, tuple) else [item]:
            yield from walk(child)


def merged(text):
    """Each mapping takes its keys from `<<`, and each repeated value is an alias."""
    root = yaml.compose(text)
    first = {}
    for node in [node for node in walk(root) if isinstance(node, yaml.MappingNode)]:
        pairs = [(k, first.setdefault((v.tag, v.value), v) if isinstance(v.value, str) else v) for k, v in node.value]
        parts = [yaml.MappingNode(node.tag, part) for part in (pairs[:1], pairs[1:])]
        node.value = [
            (yaml.ScalarNode("tag:yaml.org,2002:merge", "<<"), yaml.SequenceNode("tag:yaml.org,2002:seq", parts))
        ]
    return yaml.serialize(root)


def respaced(text, space):
    """In schemas, but not in their strings, and in lists of keys and of names."""

    def schema(line):
        return line[1] + re.sub(r"""(".*?"|'.*?')| *([,()=*.]|->) *(?![0-9])""", one, line[2]).strip()

    def one(match):
        after_digit = match.string[match.start() - 1].isdigit() and match[2] == "."
        return match[0] if match[1] or after_digit else f"{space}{match[2]}{space}"

    text = re.sub(r"(?m)^(- (?:func|name): |  (?:variants|tags): )([^#\n]*)$", schema, text)
    return re.sub(r"(?m)^[\w, ]+:", lambda key: key[0].replace(", ", f"{space},{space}"), text)


def commented(text, comment):
    return b"# " + comment + b"\n" + text.encode().replace(b"\n- ", b"\n# " + comment + b"\n- ")


VARIATIONS = {
    "tight": lambda text: respaced(text, ""),
    "loose": lambda text: respaced(text, "  "),
    "flow": lambda text: restyled(text, True),
    "block": lambda text: restyled(text, False, indent=6),
    "narrow": lambda text: restyled(text, False, width=30),
    "single quotes": lambda text: restyled(text, False, "'"),
    "double quotes": lambda text: restyled(text, True, '"'),
    "folded": lambda text: restyled(text, False, ">", width=40),
    "canonical": lambda text: restyled(text, True, canonical=True),
    "merge keys": merged,
    "markers": lambda text: f"%YAML 1.2\n---\n{text}...\n---\n",
    "indented": lambda text: re.sub(r"(?m)^", "    ", text),
    "trailing blanks": lambda text: re.sub(r"(?m)^((?:- )?\w.*)$", "\\1 \t", text),
    "tabs on blank lines": lambda text: text.replace("\n- ", "\n\t\n\t# note\n\f\n- "),
    "no last line end": lambda text: text.rstrip(),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "Ctrl-Z": lambda text: text + "\x1a",
    "joined files": lambda text: text.replace("\n- ", "\n\ufeff- "),
    **{name: lambda text, name=name: text.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")},
    "utf-16 big-endian mark": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    **{name: lambda text, name=name: text.encode(name) for name in ("utf-32", "utf-32-le", "utf-32-be")},
    "any bytes in a comment": lambda text: commented(text, bytes(range(256)).translate(None, b"\r\n")),
    "line separators in a comment": lambda text: commented(text, "a\u2028b: [\x85c\u2029d \x93 😀".encode()),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_variation(kind, tmp_path, capsys):
    sample = samples(tmp_path)[kind]
    output = tmp_path / "out"
    assert run(*sample.generate, output) == 0
    expected = contents(output)
    for name, vary in VARIATIONS.items():
        data = vary(sample.text)
        sample.path.write_bytes(data if isinstance(data, bytes) else data.encode())
        assert (name, run(*sample.generate, output), capsys.readouterr().err) == (name, 0, "")
        assert contents(output) == expected, name


def test_a_key_of_the_entry_wins_over_a_merged_one_and_an_earlier_source_over_a_later(tmp_path):
    plain = """
    - {func: f(Tensor self) -> Tensor, dispatch: {CPU: a}, tags: core}
    - {func: g(Tensor self) -> Tensor, dispatch: {CPU: b}}
    - {func: h(Tensor self) -> Tensor, dispatch: {CPU: b}, tags: core}
    """
    shared = """
    - &f {func: f(Tensor self) -> Tensor, dispatch: {CPU: a}, tags: core}
    - &g {func: g(Tensor self) -> Tensor, dispatch: {CPU: b}}
    - {func: h(Tensor self) -> Tensor, <<: [*g, *f]}
    """
    assert run_aten(source_tree(tmp_path / "a", plain), tmp_path / "a/out") == 0
    assert run_aten(source_tree(tmp_path / "b", shared), tmp_path / "b/out") == 0
    assert contents(tmp_path / "a/out") == contents(tmp_path / "b/out")


def test_an_empty_dispatch_table_declares_an_operator_with_no_kernel(tmp_path):
    assert run_aten(source_tree(tmp_path, "- func: f(Tensor self) -> Tensor\n  dispatch: {}\n"), tmp_path / "out") == 0
    registrations = b"".join(text for name, text in contents(tmp_path / "out").items() if name.startswith("Register"))
    assert b'm.def("f(' in registrations
    assert b'm.impl("f"' not in registrations


def test_an_ascii_locale(tmp_path):
    def library(schema, output, **environment):
        (tmp_path / "ops.yaml").write_bytes(f"# Zoë\n- func: {schema}\n  doc: größer\n".encode())
        command = [sys.executable, "-m", "torchgen_lib", "library", tmp_path / "ops.yaml", "--namespace", "myops"]
        environment = {**os.environ, **environment}
        return subprocess.run([*command, "-d", tmp_path / output], cwd=ROOT, env=environment, capture_output=True)

    in_ascii = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert library('f(str s="é") -> ()', "ascii", **in_ascii).returncode == 0
    assert library('f(str s="é") -> ()', "utf8", PYTHONUTF8="1").returncode == 0
    assert contents(tmp_path / "ascii") == contents(tmp_path / "utf8")
    assert b"ops.yaml:2:15: error: expected an argument name" in library("f(str é) -> ()", "bad", **in_ascii).stderr
