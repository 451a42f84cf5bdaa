"""The CPU loops of a ufunc include PyTorch's headers only if they may need them, and compile either way."""

import platform
import re
import shutil

import pytest

from tests.support.compiler import STRICT, compile_cpp
from tests.support.libraries import QUICKSTART, run_command, write_files
from tests.support.trees import ROOT
from torchgen_lib.building.flags import X86_64_FLAGS
from torchgen_lib.library.plain_headers import KNOWN_GLOBALS, KNOWN_IN_MATH, KNOWN_IN_STD

# Each is the body of `T loop(T x)`, and compiles with only what <torchgen_lib/ufunc.h> includes.
PLAIN = {
    "math": "const T s = sigmoid(x); return where(x > 0, s, torchgen_lib::math::clamp(x, 0, 1)) * T(M_PI);",
    "std": "return std::isnan(x) ? std::numeric_limits<T>::max() : std::fma(x, x, std::min(x, T(1)));",
    "locals": "using U = double; const U& y = x; const auto twice = [](U z) { return 2 * z; }; return twice(y);",
    "comment": 'static_assert(sizeof("at::Half") > 1); return x; // c10::complex',
    "constant": "constexpr float e = std::exp(1.0f); return e * x;",
}
NOT_PLAIN = {
    "c10": "return c10::Half(x);",
    "complex": "return abs(exp(where(x > 0, c10::complex<T>(x, x), c10::complex<T>())));",
    "vector": "return at::vec::Vectorized<T>::size() * x;",
    "opmath": "return at::opmath_type<T>(x);",
    "macro": 'TORCH_CHECK(x > 0, "negative"); return x;',
    "macro of a macro": "\n#define CHECKED TORCH_CHECK\nCHECKED(x > 0); return x;",
    "global function": "return x * calc_erfinv(x);",
    "global template": "return ::calc_i0<T>(x);",
    "container": "return std::array<T, 1>{x}[0];",
    "open std": "using namespace std; return x;",
    "C macro": "return x / FLT_MAX;",
}


def function(name, body):
    return f"template <class T> C10_HOST_DEVICE T {name}(T x) {{ {body}\n}}\n"


def header(*functions):
    start = "#include <torchgen_lib/ufunc.h>\nnamespace myops::ufunc {\nusing namespace torchgen_lib::math;\n"
    return start + "".join(functions) + "}\n"


def entry(name, loops):
    return f"- func: {name}(Tensor self) -> Tensor\n  ufunc_inner_loop: {loops}\n"


def generate(folder, operators, **headers):
    """Returns the source of the loops."""
    write_files(folder, {"ops.yaml": operators} | {f"{name}.h": text for name, text in headers.items()})
    assert run_command("library", folder, folder / "out") == 0
    return folder / "out/ops_ufunc.cpp"


def is_plain(source):
    return "torch_numbers.h" not in source.read_text()


@pytest.mark.parametrize("name", PLAIN | NOT_PLAIN)
def test_a_function_that_uses_an_unknown_name_gets_pytorchs_headers(name, tmp_path):
    text = header(function("loop", (PLAIN | NOT_PLAIN)[name]))
    assert is_plain(generate(tmp_path, entry("f", "loop (Float)"), loop=text)) == (name in PLAIN)


@pytest.mark.parametrize(
    ("include", "expected"),
    [
        ("<cstdio>", True),
        ('"helper.h"', True),
        ('"of_torch.h"', False),
        ('"dependency.h"', False),
        ("<dep/a.h>", False),
    ],
)
def test_so_does_one_that_includes_such_a_function_or_an_unknown_header(include, expected, tmp_path):
    headers = {
        "loop": f"#include {include}\n" + header(function("loop", "return helper(x);")),
        "helper": header(function("helper", "return x;")),
        "of_torch": "inline c10::Half zero() { return 0; }",
    }
    assert is_plain(generate(tmp_path, entry("f", "loop (Float)"), **headers)) == expected


@pytest.mark.parametrize(
    "loops", ["loop (Complex)", "loop (Float8_e5m2)", "{Generic: loop (Int), CPUVector: loop (Int)}"]
)
def test_so_do_pytorchs_own_types(loops, tmp_path):
    assert not is_plain(generate(tmp_path, entry("f", loops), loop=header(function("loop", "return x;"))))


@pytest.mark.parametrize("path", [QUICKSTART / "softclip", ROOT / "examples/ops/swiglu"], ids=lambda path: path.name)
def test_the_examples_are_plain(path, tmp_path):
    shutil.copy(f"{path}_math.h", tmp_path)
    assert is_plain(generate(tmp_path, path.with_suffix(".yaml").read_text()))


def compile_loops(source, *flags):
    name = "AVX512" if platform.machine() == "x86_64" else "DEFAULT"
    flags += (f"-DCPU_CAPABILITY={name}", f"-DCPU_CAPABILITY_{name}", *X86_64_FLAGS.get(name, ()))
    return compile_cpp(source, *flags, *STRICT, "-I", source.parent / "include", "-iquote", source.parents[1])


@pytest.mark.cpp
@pytest.mark.parametrize("bodies", [PLAIN, NOT_PLAIN], ids=["plain", "not plain"])
def test_the_functions_compile(bodies, tmp_path):
    functions = {f"f{index}": body for index, body in enumerate(bodies.values())}
    operators = "".join(entry(name, f"{name} (Float)") for name in functions)
    operators += entry("same", "same (Bool, All, Half, BFloat16)")
    text = header(*map(function, functions, functions.values()), function("same", "return x;"))
    source = generate(tmp_path, operators, loop=text)
    assert is_plain(source) == (bodies is PLAIN)
    compile_loops(source, "-fsyntax-only")


@pytest.mark.cpp
def test_plain_loops_have_every_known_name_and_only_the_macros_of_pytorch(tmp_path):
    source = generate(tmp_path, entry("f", "loop (All)"), loop=header(function("loop", "return x;")))
    lines = [source.read_text()]
    for space, names in {"std": KNOWN_IN_STD, "torchgen_lib::math": KNOWN_IN_MATH, "": KNOWN_GLOBALS}.items():
        lines.append(f"namespace of_{space.replace(':', '')} {{")
        lines += [f"#ifndef {name}\nusing {space}::{name};\n#endif" for name in names]
        lines.append("}")
    source.write_text("\n".join(lines))
    compile_loops(source, "-fsyntax-only")
    of_torch = re.findall(r"/torch/include/(\S+)", compile_loops(source, "-M"))
    assert of_torch and all("/macros/" in path for path in of_torch)
