"""A generated source means the same with the headers that it includes as with all of them."""

import re
import subprocess

import pytest

from tests.support.libraries import run_command, write_files

LOOP = "template <class T> T loop(T x) { return helper(x); }\n"
HELPER = "template <class T> T helper(T) { return 1; }\n"
UNRELATED = """
#pragma once
#include <cmath>
#include "ops.h"
static_assert(sizeof(int) == 4);
namespace myops::ufunc {  // no loop
using namespace torchgen_lib::math;
template <class T, int N = 2> C10_HOST_DEVICE auto other(T x) -> T { return x + sizeof("loop"); }
}
"""
# With all its headers, in the order of their names, `loop(0.0)` is 2. Without a.h or c.h it compiles too, and is 1.
CASES = {
    "overload": {"a.h": "inline double helper(double) { return 2; }", "b.h": HELPER + LOOP},
    "specialisation": {"b.h": HELPER + LOOP, "c.h": "template <> inline double helper<double>(double) { return 2; }"},
    "trait": {
        "b.h": "template <class T> struct Gain { enum { value = 1 }; };\n"
        "template <class T> T loop(T) { return Gain<T>::value; }",
        "c.h": "template <> struct Gain<double> { enum { value = 2 }; };",
    },
    "switch": {
        "a.h": "#define FAST\ninline void tune() {}",
        "b.h": "#ifdef FAST\ndouble loop(double) { return 2; }\n#else\ndouble loop(double) { return 1; }\n#endif",
    },
    "operator": {
        "b.h": "struct Box { operator int() const { return 1; } };\n"
        "template <class T, class B = Box> T loop(T) { return +B(); }",
        "c.h": "inline int operator+(Box) { return 2; }",
    },
    "macro": {"a.h": "#define TWO(name) double name(double) { return 2; }\nTWO(helper)", "b.h": HELPER + LOOP},
    "chain": {
        "a.h": "constexpr double one = 1, gain(double) noexcept;\nconstexpr double gain(double) noexcept { return 2; }",
        "b.h": "template <class T> T gain(T) { return 1; }\ntemplate <class T> T helper(T x) { return gain(x); }",
        "d.h": LOOP,
    },
    "branches": {
        "a.h": "#if 0\nvoid f(int) {\n#else\nvoid f() {\n#endif\n}\ndouble helper(double) { return 2; }",
        "b.h": HELPER + LOOP,
    },
    "after literals": {
        "a.h": "int n = 1'000; auto s = R\"x(\" /* )x\"; char c = '\"'; double helper(double) { return 2; } // '",
        "b.h": HELPER + LOOP,
    },
}


def included(tmp_path, headers, source, formula="loop(grad)"):
    files = {
        "ops.yaml": "- func: f(Tensor self) -> Tensor\n  ufunc_inner_loop: loop (Double)\n"
        "- func: g(Tensor self) -> Tensor\n  dispatch: {CPU: kernel}",
        "derivatives.yaml": f"- name: g\n  self: {formula}",
        "unrelated.h": UNRELATED,
    }
    assert run_command("library", write_files(tmp_path, files | headers), tmp_path / "out") == 0
    names = re.findall(r'#include "(.+)"', (tmp_path / "out" / source).read_text())
    return [name for name in names if name in files | headers]


@pytest.mark.parametrize("source", ["ops_ufunc.cpp", "ops_autograd.cpp"])
@pytest.mark.parametrize("name", CASES)
def test_just_the_headers_that_matter_are_included(name, source, tmp_path):
    assert included(tmp_path, CASES[name], source) == sorted(CASES[name])


@pytest.mark.cpp
@pytest.mark.parametrize("name", CASES)
def test_the_included_headers_give_the_right_value(name, tmp_path):
    lines = [f'#include "{header}"' for header in included(tmp_path, CASES[name], "ops_ufunc.cpp")]
    (tmp_path / "main.cpp").write_text("\n".join([*lines, "int main() { return loop(0.0); }"]))
    subprocess.run(["c++", "-std=c++20", "main.cpp", "-o", "main"], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "main"]).returncode == 2


@pytest.mark.parametrize(
    ("formula", "header"),
    [
        ("relu(grad)", '#include "dependency/relu.h"\nint unused();'),
        ("relu(grad)", "using namespace dependency;"),
        ("grad * rsqrt(2.0)", "namespace myops { using namespace torchgen_lib::math; }"),
        ("relu_backward(grad)", "DECLARE_BACKWARD(relu)"),
        ("grad % 2.5", "at::Tensor operator%(const at::Tensor&, double);"),
        ("at::relu(grad, 2)", "namespace at { Tensor relu(const Tensor&, int); }"),
        ("g(grad, 2)", "namespace myops { at::Tensor g(const at::Tensor&, int); }"),
    ],
)
def test_what_a_formula_may_mean_in_place_of_atens_or_an_operator(formula, header, tmp_path):
    headers = {"a.h": header, "loop.h": "template <class T> T loop(T x);"}
    assert included(tmp_path, headers, "ops_autograd.cpp", formula) == ["a.h"]
    assert included(tmp_path, headers, "ops_ufunc.cpp", formula) == ["loop.h"]
