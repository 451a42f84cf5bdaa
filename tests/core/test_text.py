"""A string default reaches PyTorch, C++ callers, Python callers and the listings unchanged."""

import json
import re
import subprocess
import sys

import pytest
import yaml

from tests.support.compiler import LINKED, compile_cpp
from tests.support.libraries import run_command, write_files
from tests.support.trees import run_aten, source_tree
from torchgen_lib import parse_native_yaml

# Each default as the schema spells it, with its value.
STRINGS = {
    **{
        f'"{text}"': text
        for text in (
            *("", "it's", "*/ /* // ??/", "${x} $y ${generated_comment} {0} %s", "a,  b) -> (c] = *", "# a: b"),
            *(
                "größe 漢字 😀",
                "\u2028\x85\xa0\ufeff\ufffd\u202e",
                "\t\x01\x1b\x7f\f",
                "Tensor! x",
                "::std::string_view",
            ),
        )
    },
    """'say "no" \"\"\"'""": 'say "no" """',
    r'''"\"\' Tensor! \\"''': "\"' Tensor! \\",
    r"'\'\\\"\\n'": "'\\\"\\n",
    r'"\a\b\f\n\t\v\0017"': "\a\b\f\n\t\v\x017",
    r'"caf\303\251"': "café",
}
NAMES = [f"s{i}" for i in range(len(STRINGS))]
SCHEMA = f"echo(Tensor self, {', '.join(f'str {n}={s}' for n, s in zip(NAMES, STRINGS, strict=True))}) -> str[]"
DOC = 'Ends a """ string, has \\N{x}, ${definitions} and é\\'
AWKWARD = ["lambda", "from", "T", "op", "result", "self_", "std", "at", "print", "getattr"]
OPERATORS = [
    {"func": SCHEMA, "doc": DOC},
    {"func": "from_cpp(Tensor self) -> str[]"},
    {"func": f"lambda(Tensor self, *, {', '.join(f'SymInt {n}={i}' for i, n in enumerate(AWKWARD))}) -> int[]"},
]
KERNELS = f"""\
#include "ops_ops.cpp"
#include "ops_native.h"
using Strings = std::vector<std::string>;
Strings myops::native::echo(const at::Tensor&, {", ".join(f"std::string_view {name}" for name in NAMES)}) {{
  return {{{", ".join(f"std::string({name})" for name in NAMES)}}};
}}
Strings myops::native::from_cpp(const at::Tensor& self) {{ return myops::echo(self); }}
std::vector<int64_t> myops::native::lambda(const at::Tensor&, {", ".join(f"int64_t {name}" for name in AWKWARD)}) {{
  return {{{", ".join(AWKWARD)}}};
}}
"""
READ_BACK = """\
import json, myops, torch
x, echo = torch.zeros(1), torch.ops.myops.echo.default
print(json.dumps({
    "schema": [argument.default_value for argument in echo._schema.arguments[1:]],
    "dispatcher": echo(x), "module": myops.echo(x), "C++": myops.from_cpp(x),
    "doc": myops.echo.__doc__, "names": myops.lambda_(x, lambda_=10, from_=11, T=12),
}))
"""


@pytest.mark.cpp
def test_in_pytorch(tmp_path):
    source = write_files(tmp_path / "in", {"ops.yaml": yaml.safe_dump(OPERATORS)})
    output = tmp_path / "out"
    assert run_command("library", source, output) == 0
    (output / "kernels.cpp").write_text(KERNELS)
    compile_cpp(output / "kernels.cpp", "-I", output / "include", *LINKED, "-o", output / "libmyops.so")
    found = json.loads(subprocess.run([sys.executable, "-c", READ_BACK], cwd=output, stdout=-1, check=True).stdout)
    assert found.pop("doc").startswith(DOC)
    assert found.pop("names") == [10, 11, 12, *range(3, len(AWKWARD))]
    assert found == {caller: list(STRINGS.values()) for caller in ("schema", "dispatcher", "module", "C++")}
    compile((output / "myops.pyi").read_bytes(), "myops.pyi", "exec")


def test_in_atens_listings(tmp_path):
    assert run_aten(source_tree(tmp_path, yaml.safe_dump([{"func": SCHEMA}])), tmp_path / "out") == 0
    (entry,) = yaml.safe_load((tmp_path / "out/Declarations.yaml").read_bytes())
    assert entry["schema_string"] == f"aten::{SCHEMA}"
    assert '"::std::string_view"' in [argument.get("default") for argument in entry["arguments"]]
    (comment,) = re.findall(rb'; // (\{"schema.*)', (tmp_path / "out/RegistrationDeclarations.h").read_bytes())
    assert json.loads(comment)["schema"] == f"aten::{SCHEMA}"


def test_unusual_characters_between_comments_that_do_not_decode(tmp_path):
    text = "a\u2028b\x85c\ufeffd\ufffd\U000f0000"
    (tmp_path / "ops.yaml").write_bytes(b"# \xe9\n" + f'- func: f(str s="{text}") -> ()'.encode() + b"  # \xe9")
    assert run_command("library", tmp_path, tmp_path / "out") == 0
    assert f's="{text}"'.encode() in (tmp_path / "out/ops.h").read_bytes()


def test_a_line_separator_beside_an_escaped_replacement_character_is_refused(tmp_path, capsys):
    operator = """- func: "f(str s='\\uFFFD{}') -> ()\""""
    (tmp_path / "ops.yaml").write_bytes(operator.format("\u2028").encode())
    assert run_command("library", tmp_path, tmp_path / "out") == 1
    escape = capsys.readouterr().err.split()[-1]
    (tmp_path / "ops.yaml").write_text(operator.format(escape))
    assert run_command("library", tmp_path, tmp_path / "out") == 0
    assert "\ufffd\u2028".encode() in (tmp_path / "out/ops.h").read_bytes()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "utf-32", "utf-32-le"])
def test_what_does_not_decode_is_a_fault_only_in_a_value(encoding, tmp_path, capsys):
    def generate(text):
        data = text.replace("?", "\udce9").encode(encoding, "surrogatepass")
        (tmp_path / "ops.yaml").write_bytes(data)
        return run_command("library", tmp_path, tmp_path / "out")

    assert generate("# ?\n- func: f() -> ()  # ?\n  doc: | # ?\n    One\n    two\n") == 0
    assert generate("# ?\n- func: f() -> ()\n  doc: |\n    Oné\n    t?o\n") == 1
    assert re.findall(r"ops.yaml:(.*): error", capsys.readouterr().err) == ["5:6"]


def test_utf_16_that_is_cut_short(tmp_path, capsys):
    (tmp_path / "ops.yaml").write_bytes("- func: f() -> ()".encode("utf-16")[:-1])
    assert run_command("library", tmp_path, tmp_path / "out") == 1
    assert "starts as UTF-16, but is damaged at byte 35" in capsys.readouterr().err


def test_a_comment_before_a_block_of_text_is_no_part_of_it(tmp_path):
    text = "one\u2028two\ufffd"
    (tmp_path / "ops.yaml").write_bytes(b"- func: f() -> ()\n  doc: | # \xe9\n    " + text.encode())
    operators = parse_native_yaml(tmp_path / "ops.yaml", namespace="myops")
    assert [f.doc for f in operators.native_functions] == [text]
