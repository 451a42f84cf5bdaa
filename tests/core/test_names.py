"""A name, a type or a default either gives C++ that compiles, or is refused."""

import keyword
import re
from itertools import count, product

import pytest

from tests.support.awkward_operators import (
    ATEN_SHAPES,
    DEFAULTS,
    LIBRARY_SHAPES,
    TYPES,
    chunks,
    entry,
    unqualified_names,
)
from tests.support.compiler import compile_cpp
from tests.support.libraries import write_files
from tests.support.samples import run
from tests.support.trees import ATEN, ROOT, SITE, TAGS, contents, run_aten, source_tree
from torchgen_lib.library.cpp_names import with_free_cpp_names
from torchgen_lib.library.load import namespace_problem
from torchgen_lib.load.reserved import CPP_KEYWORDS, why_reserved
from torchgen_lib.load.schema_checks import read_schema
from torchgen_lib.load.yaml.node import Fault, Node
from torchgen_lib.model.schema_parser import parse_schema

INCLUDE = ROOT / "templates/include"
F = "- func: f(Tensor self) -> Tensor\n"
# A library's C++ gives these other names.
REFUSED_IN_ATEN = [
    *(f"- func: f(int ^{name}) -> ()" for name in ("errno", "NULL", "int64_t", "__x", "unwrap")),
    *(f"- func: ^{name}(int a) -> ()" for name in ("delete", "offsetof", "at", "native", "co.await")),
    "- func: f() -> (int ^new, int b)",
]
REFUSED = [
    "- func: f(int ^class) -> ()",
    "- func: f(int ^in) -> ()",
    "- func: ^assert(int a) -> ()",
    "- func: f.^default() -> ()",
    F + "  dispatch: {CPU: ns::^template}",
    F + "  vmap: ^register",
    F + "  ufunc_inner_loop: ^switch (Float)",
]


@pytest.mark.parametrize(
    ("marked", "is_library"), [*product(REFUSED, [False, True]), *product(REFUSED_IN_ATEN, [False])]
)
def test_refused_by_name(marked, is_library, tmp_path, capsys):
    flags = ["--namespace", "myops"] if is_library else []
    assert run("check", write_files(tmp_path, {"a.yaml": marked.replace("^", "")}) / "a.yaml", *flags) == 1
    lines = marked.partition("^")[0].split("\n")
    name = re.search(r"\^([\w.]+)", marked)[1].replace(".", "_")
    assert re.search(rf"a.yaml:{len(lines)}:{len(lines[-1]) + 1}: error: '{name}'", capsys.readouterr().err)


@pytest.mark.parametrize("namespace", ["_C", "_C_cache_ops", "_C_AR", "_moe_C"])
def test_a_leading_underscore_and_a_capital_are_no_macro(namespace, tmp_path):
    write_files(tmp_path, {"a.yaml": "- func: _Go(Tensor _X) -> Tensor\n  dispatch: {CPU: _CheckLater}\n"})
    assert run("library", tmp_path / "a.yaml", "--namespace", namespace, "-d", tmp_path / "out") == 0
    assert f"{namespace}::native::_CheckLater(_X)" in (tmp_path / "out/a_ops.cpp").read_text()


@pytest.mark.parametrize("name", ["_GNU_SOURCE", "_LP64", "_STDIO_H", "_Pragma", "_Bool"])
def test_a_real_macro_is_no_namespace_and_no_kernel(name, tmp_path, capsys):
    write_files(tmp_path, {"a.yaml": f"{F}  dispatch: {{CPU: {name}}}\n"})
    assert run("check", tmp_path / "a.yaml", "--namespace", "myops") == 1
    assert f"'{name}' is kept for a C++ macro" in capsys.readouterr().err
    assert namespace_problem(name)


def is_valid(schema):
    try:
        return bool(read_schema(Node(schema, None)))
    except Fault:
        return False


def test_pythons_keywords_give_a_module_that_compiles(tmp_path):
    words = [word for word in (*keyword.kwlist, *keyword.softkwlist) if is_valid(f"{word}(int {word}) -> ()")]
    assert {"lambda", "from", "match"} <= set(words) - CPP_KEYWORDS
    text = "".join(f"- func: {w}(int {w}) -> ()\n- func: f{w}.{w}(*, int {w}=1) -> ()\n" for w in words)
    assert run("library", write_files(tmp_path, {"a.yaml": text}) / "a.yaml", "--namespace", "m", "-d", tmp_path) == 0
    for name in ("m.py", "m.pyi"):
        compile((tmp_path / name).read_text(), name, "exec")


def test_no_interned_string_is_defined_twice(tmp_path):
    by_hand = (SITE / "torch/include/ATen/core/interned_strings.h").read_text()
    symbols = re.compile(r"_\((aten|attr), (\w+)\)")
    taken = set(symbols.findall(by_hand))
    schemas = [f"{n}() -> ()" if kind == "aten" else f"with_{n}(int {n}) -> ()" for kind, n in sorted(taken)]
    text = "".join(f"- func: {schema}\n" for schema in schemas if is_valid(schema))
    assert run_aten(source_tree(tmp_path, text), tmp_path / "out") == 0
    generated = set(symbols.findall((tmp_path / "out/core/aten_interned_strings.h").read_text()))
    assert ("aten", "with_scope") in generated
    assert generated.isdisjoint(taken)


def sharing_a_kernel(**arguments):
    entries = (f"- func: {name}({text}) -> Tensor\n  dispatch: {{CPU: shared}}\n" for name, text in arguments.items())
    return "".join(entries)


def test_a_shared_kernel_has_its_defaults_declared_once(tmp_path, capsys):
    text = sharing_a_kernel(f="Tensor self, int f_dim=0", g="Tensor self, int g_dim=0")
    assert run("library", write_files(tmp_path, {"a.yaml": text}) / "a.yaml", "--namespace", "m", "-d", tmp_path) == 0
    assert (tmp_path / "a_native.h").read_text().count(" shared(") == 1
    assert run("check", tmp_path / "a.yaml") == 1
    assert "whose defaults two headers would declare" in capsys.readouterr().err


def test_a_shared_kernel_keeps_the_defaults_and_names_of_later_operators(tmp_path):
    text = sharing_a_kernel(f="int a", g="int b", h="int a=1", i="int a")
    assert run_aten(source_tree(tmp_path, text), tmp_path / "out") == 0
    declared = re.findall(r" shared\((.*)\);", (tmp_path / "out/NativeFunctions.h").read_text())
    assert declared == ["int64_t a", "int64_t b", "int64_t a=1"]


def test_defaults_clash_although_the_first_operator_has_none(tmp_path, capsys):
    text = sharing_a_kernel(f="int a", g="int a=1", h="int a=1")
    assert run("check", write_files(tmp_path, {"a.yaml": text}) / "a.yaml") == 1
    assert "'h' and 'g' share the kernel shared, whose defaults two headers" in capsys.readouterr().err


@pytest.mark.cpp
@pytest.mark.parametrize(
    ("is_stable", "flag"), [(False, "-DCPU_CAPABILITY=DEFAULT"), (True, "-DTORCH_TARGET_VERSION=0x020b000000000000")]
)
def test_every_macro_under_generated_code_is_reserved(is_stable, flag, tmp_path):
    headers = [path for path in sorted(INCLUDE.rglob("*.h")) if (path.parent.name == "stable") == is_stable]
    headers = [path for path in headers if not path.name.startswith("cuda_")]  # Those need nvcc.
    (tmp_path / "all.cpp").write_text("".join(f'#include "{path}"\n' for path in headers))
    macros = compile_cpp(tmp_path / "all.cpp", "-std=gnu++20", "-E", "-dM", flag, "-I", INCLUDE)
    names = re.findall(r"^#define ([A-Za-z]\w*|_[A-Z]\w*)(?: (?!\1$)|$)", macros, re.M)
    assert len(names) > 500
    assert [name for name in names if not why_reserved(name)] == []


@pytest.mark.parametrize("name", ["NAN", "true", "batch_rule"])
@pytest.mark.parametrize("line", ["self: grad * {}", "result: self_t * {}", "output_differentiability: [{} > 0]"])
def test_a_formula_cannot_read_a_macro_in_place_of_an_argument(name, line, tmp_path, capsys):
    def check(word):
        operator = f"- func: f(Tensor self, float {name}) -> Tensor\n  dispatch:\n    CPU: f_cpu\n"
        gradient = "" if line.startswith("self") else "  self: grad\n"
        write_files(tmp_path, {"a.yaml": operator, "d.yaml": f"- name: f\n{gradient}  {line.format(word)}\n"})
        return run("check", tmp_path / "a.yaml", "--derivatives", tmp_path / "d.yaml", "--namespace", "myops")

    assert check(f"{name}_") == 0
    assert check(name) == 1
    assert f"write `{name}_` for the argument" in capsys.readouterr().err


def test_the_out_form_of_a_factory_passes_on_an_argument_named_options(tmp_path):
    options = "ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None"
    text = f"- func: f(int options, *, {options}) -> Tensor\n  dispatch:\n    CPU: f_cpu\n  autogen: f.out\n"
    assert run("library", write_files(tmp_path, {"a.yaml": text}) / "a.yaml", "--namespace", "m", "-d", tmp_path) == 0
    assert "::f::call(options_, " in (tmp_path / "a_ops.cpp").read_text()


def formulas(shape, name, arguments):
    """They read every argument, for the shapes that have one result."""
    if "-> (" in shape or "extent" in shape:
        return ""
    func = with_free_cpp_names(parse_schema(f"f({', '.join(arguments)}) -> ()"))
    reads = " ".join(f"(void){argument.name};" for argument in func.arguments)
    tangent = "self_t_" if "(void)self_t;" in reads else "self_t"
    lines = [
        f'  {key}: "[&] {{ {reads} return {value}; }}()"\n' for key, value in (("self", "grad"), ("result", tangent))
    ]
    return f"- name: {name}{'_' * ('F_(' in shape)}\n{''.join(lines)}"


class Library:
    def __init__(self, folder):
        loop = "namespace myops::ufunc { template <class T, class... Rest> T loop(T x, Rest...) { return x; } }"
        self.folder = write_files(folder, {"loop.h": loop})
        self.entries = []
        self.numbers = count()

    def command(self, name, entries, *flags):
        operators, derivatives = ("".join(texts) or "[]" for texts in zip(*entries, strict=True))
        write_files(self.folder, {"ops.yaml": operators, "d.yaml": derivatives})
        files = [self.folder / "ops.yaml", "--derivatives", self.folder / "d.yaml", "--header", self.folder / "loop.h"]
        return run(name, *files, "--namespace", "myops", *flags)

    def texts(self, shape, arguments):
        name = f"op{next(self.numbers)}x"
        return entry(shape, name, arguments), formulas(shape, name, arguments)

    def accepted(self, shape, arguments):
        return [argument for argument in arguments if self.command("check", [self.texts(shape, [argument])]) == 0]

    def generate(self, entries):
        assert self.command("library", entries, "-d", self.folder / "out") == 0
        return b"\n".join(text for name, text in contents(self.folder / "out").items() if name.startswith("ops"))

    def compile(self, *sources):
        self.generate(self.entries)
        flags = ["-fsyntax-only", "-DCPU_CAPABILITY=DEFAULT", "-I", self.folder, "-I", INCLUDE]
        for source in sources:
            compile_cpp(self.folder / "out" / source, *flags)


@pytest.mark.cpp
@pytest.mark.slow
def test_arguments_named_like_anything_in_a_librarys_code(tmp_path):
    library = Library(tmp_path)
    for shape in LIBRARY_SHAPES:
        names = unqualified_names(library.generate([library.texts(shape, ["Tensor first", "Scalar second"])]).decode())
        for type in ("Scalar",) if "ufunc" in shape else ("Tensor", "SymInt[]"):
            arguments = library.accepted(shape, [f"{type} {name}" for name in sorted(names)])
            assert len(arguments) > 20
            library.entries += [library.texts(shape, some) for some in chunks(arguments, 25)]
    library.compile("ops_native.h", "ops_ops.cpp", "ops_autograd.cpp", "ops_ufunc.cpp")


@pytest.mark.cpp
@pytest.mark.slow
def test_every_type_and_default_of_a_library(tmp_path):
    library = Library(tmp_path)
    types = [type for type in TYPES if "Generator" not in type]
    for shape in (LIBRARY_SHAPES[0], LIBRARY_SHAPES[4]):
        arguments = library.accepted(shape, [f"{type} a{i}" for i, type in enumerate(types)])
        library.entries += [library.texts(shape, some) for some in chunks(arguments, 20)]
    defaulted = [f"{type} a={default}" for type in types for default in DEFAULTS]
    defaulted = [text.replace(" a=", f" a{i}=") for i, text in enumerate(defaulted) if is_valid(f"f({text}) -> ()")]
    plain = "- func: F(Tensor self, ARGS) -> ()\n"
    library.entries += [library.texts(plain, some) for some in chunks(library.accepted(plain, defaulted), 20)]
    returns = [(f"- func: gives{i}(Tensor self) -> {type}\n", "") for i, type in enumerate(TYPES)]
    library.entries += [texts for texts in returns if library.command("check", [texts]) == 0]
    assert len(library.entries) > 70
    library.compile("ops_native.h", "ops_ops.cpp", "ops_autograd.cpp")


@pytest.mark.cpp
@pytest.mark.slow
def test_arguments_named_like_anything_in_atens_code(tmp_path):
    def generate(operators, *flags):
        return run_aten(source_tree(tmp_path, operators), root / "ATen", "--per-operator-headers", *flags)

    def is_accepted(operators):
        return run("check", write_files(tmp_path, {"a.yaml": operators}) / "a.yaml", TAGS) == 0

    root, operators = tmp_path / "include", ""
    for number, shape in enumerate(ATEN_SHAPES):
        assert generate(entry(shape, "probe", ["Tensor first", "SymInt[] second"])) == 0
        code = b"\n".join(text for name, text in contents(root).items() if name.endswith((".cpp", "Plumbing.h")))
        functions = re.findall(r"(?ms)^[\w:][^\n]*probe[^\n]*\{\n.*?^\}", code.decode())
        names = [
            n for n in sorted(unqualified_names("\n".join(functions))) if is_accepted(entry(shape, "f", [f"int {n}"]))
        ]
        assert len(names) > 10
        for i, some in enumerate(chunks(names, 25)):
            operators += entry(shape, f"op{number}x{i}", [f"SymInt[] {name}" for name in some])
    everything = (ATEN / "native/native_functions.yaml").read_text() + operators
    assert (
        generate(everything, "--generate", "headers", "--headeronly-install-dir", root / "torch/headeronly/core") == 0
    )
    assert generate(operators, "--generate", "sources", "--shards", "1") == 0
    sources = ["Operators_0", "RegisterCPU_0", "RegisterFunctionalization_0", "RegisterBackendSelect"]
    sources += ["CompositeViewCopyKernels", "ViewMetaClasses"]
    for source in sources:
        compile_cpp(root / f"ATen/{source}.cpp", "-fsyntax-only", "-DAT_PER_OPERATOR_HEADERS", "-I", root)
