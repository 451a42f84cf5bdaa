"""Each reader gets inputs on which one that looks ahead again from every position would run for minutes."""

import dataclasses

import pytest

from tests.support.libraries import run_command, write_files
from tests.support.samples import run
from torchgen_lib import CodeTemplate, FileManager
from torchgen_lib.backend.lazy.checks import missing_shape_functions
from torchgen_lib.explain.cpp_file import CppFile
from torchgen_lib.explain.cpp_macros import code_of
from torchgen_lib.explain.source_tree import SourceFile
from torchgen_lib.library.user_headers import UserHeaders
from torchgen_lib.load.formula_syntax import syntax_fault
from torchgen_lib.load.selection import selection_of_names
from torchgen_lib.load.selection_names import check_names
from torchgen_lib.load.yaml.node import Mark, Node
from torchgen_lib.model.formula import names_in, renamed
from torchgen_lib.model.schema_parser import SchemaError, parse_schema
from torchgen_lib.support.cpp_lexer import blanked, includes, tokens
from torchgen_lib.support.diagnostics import Location

SIZE = 400_000
NEVER_CLOSED = ["/* x ", '"\\', "'\\", 'R"( ', "// \\\n", "#include /* "]


def repeated(unit, size=SIZE):
    return unit * (size // len(unit))


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("a /* b */ c // d \\\n e\nf", "a c f"),
        ('a "b \\" /* c" d \'"\' e', "a d e"),
        ('a R"x(b )" c)x" d', "a R d"),
        ("1'000 + 0xf'f + u8'a' b", "1'000 + 0xf'f + u8 b"),
        ("#error don't\na", "#error don a"),
        ('a "b\nc /* d', "a c"),
    ],
)
def test_comments_and_literals(code, words):
    assert blanked(code).split() == words.split()
    assert [len(line) for line in blanked(code).split("\n")] == [len(line) for line in code.split("\n")]


@pytest.mark.parametrize("unit", NEVER_CLOSED)
def test_what_is_never_closed(unit):
    code = f'#include "first.h"\nint f() {{}}\n{repeated(unit)}'
    assert [include.name for include in includes(code)] == ["first.h"]
    assert len(list(tokens(code))) < 15
    assert [name.text for name in names_in(code)[:3]] == ["include", "int", "f"]
    assert list(CppFile(SourceFile("a.cpp", code)).definitions) == ["f"]


@pytest.mark.parametrize("unit", ["a<", "a::", "(", "{", "\n", "#define a("])
def test_a_librarys_header(unit, tmp_path, size=SIZE // 2):
    files = {"ops.yaml": "- func: f(Tensor self) -> Tensor\n  ufunc_inner_loop: f (Float)"}
    write_files(tmp_path, files)
    (tmp_path / "user.h").write_text("template <class T> T f(T x);\n" + repeated(unit, size))
    assert run_command("library", tmp_path, tmp_path / "out") == 0
    assert '#include "user.h"' in (tmp_path / "out/ops_ufunc.cpp").read_text()


def test_a_header_of_unclosed_comments(tmp_path):
    test_a_librarys_header("/* x ", tmp_path, size=10 * SIZE)


@pytest.mark.parametrize("code", ["#include" + "/**/" * 100 + "!", repeated("#include<")], ids=["comments", "brackets"])
def test_includes_with_no_name(code):
    assert list(includes(code)) == []


@pytest.mark.parametrize(("unit", "opening"), [("/* x ", "/*"), ('"\\', '"'), ("'\\", "'")])
def test_a_formula(unit, opening):
    assert syntax_fault(Node("grad + " + repeated(unit), Mark(0, 0))).message == f"this {opening} is not closed"


def test_renaming_in_a_formula():
    assert renamed("a+" * 100_000, {"a": "b" * 100}) == ("b" * 100 + "+") * 100_000


@pytest.mark.parametrize("unit", [" ", '"\\', "[", "(", "[ ", "a "])
@pytest.mark.parametrize("start", ["f(int[", "f(int a=", "f() -> int[", "f"])
def test_a_schema(start, unit):
    with pytest.raises(SchemaError):
        parse_schema(f"{start}{repeated(unit, SIZE // 2)}0])")


def test_a_backends_names_and_headers(tmp_path, capsys):
    """A value has a limit, so there are many."""
    commas, spaces = "," * 19_000, " " * 19_000
    lines = ["backend: PrivateUse1", "cpp_namespace: mine", "extra_headers:", *[f"- a.h{commas}b.h"] * 100]
    (tmp_path / "backend.yaml").write_text("\n".join([*lines, "supported:", *[f"- a{spaces}b"] * 100]))
    assert run("check", tmp_path / "backend.yaml") == 1
    assert capsys.readouterr().err.count("expected the name of one operator") == 100


def test_headers_that_share_a_name(tmp_path):
    (tmp_path / "any.h").write_text("int helper(int);")
    headers = {f"h{number}.h": str(tmp_path / "any.h") for number in range(10_000)}
    assert UserHeaders(headers, []).declaring(["helper"]) == list(headers)


@pytest.mark.long
@pytest.mark.parametrize(("namespace", "warnings"), [("other", 0), ("mine", 5000)])
def test_a_long_selection_for_a_large_library(namespace, warnings, aten):
    f = aten.native_functions[0]
    schemas = [parse_schema(f"mine::own_{number}(Tensor self) -> Tensor") for number in range(5000)]
    functions = [dataclasses.replace(f, func=schema, namespace="mine") for schema in schemas]
    selection = selection_of_names([f"{namespace}::alien_{number}" for number in range(5000)], Location("s.yaml"))
    found = check_names([selection], functions, has_all_of_aten=False)
    assert [diagnostic.severity for diagnostic in found] == ["warning"] * warnings


def test_shape_functions(tmp_path):
    (tmp_path / "shapes.h").write_text(f"compute_shape_f({repeated('T a, ')}T a); compute_shape_g(const at::T& self);")
    needed = {"compute_shape_f(T a);": Location("f"), "compute_shape_g(const T & other);": Location("g")}
    assert [fault.location.file for fault in missing_shape_functions(needed, [str(tmp_path / "shapes.h")])] == ["f"]


@pytest.mark.parametrize("unit", ["M(", "#define a(", "{\n#if\n", "{},", "namespace a {"])
def test_a_source_that_is_explained(unit):
    code = "#define M(a) a\nint f() {}\n" + repeated(unit, SIZE // 2)
    assert list(CppFile(SourceFile("a.cpp", code)).definitions) == ["f"]


def test_macros_that_multiply():
    code = f"#define M(a) {'M(a a) ' * 300}\nM(x)"
    assert len(code) < len(code_of(code)) < 200 * len(code)


def test_a_template_of_one_line():
    assert CodeTemplate(("$a " + "." * 100) * 200_000).substitute(a="b") == ("b " + "." * 100) * 200_000


def test_a_list_of_outputs(tmp_path):
    (tmp_path / ".generated.outputs").write_text(f"00000000 0 {repeated('a/', 10 * SIZE)}a\n")
    with FileManager(tmp_path):
        pass
    assert (tmp_path / ".generated.outputs").read_text() == ""
