import pytest

from torchgen_lib import CodeTemplate, InputError


@pytest.mark.parametrize(
    ("pattern", "value", "expected"),
    [
        ("a $x b ${x}c", 1, "a 1 b 1c"),
        ("{\n  $x\n}", ["one\n  two", "", "three"], "{\n  one\n    two\n\n  three\n}"),
        ("{\n\t${x};\n}", "a\nb\n", "{\n\ta\n\tb;\n}"),
        ("{\n  $x\n}", [], "{\n\n}"),
        ("f($x)", ["a", "b"], "f(a, b)"),
        ("f(first${,x})", ["a", "b"], "f(first, a, b)"),
        ("f(${x,}last)", ("a",), "f(a, last)"),
        ("f(first${,x})", [], "f(first)"),
        ("$x", "${x} \\1 $y", "${x} \\1 $y"),
        ("costs $5 and $ $x", 1, "costs $5 and $ 1"),
    ],
)
def test_substitution(pattern, value, expected):
    assert CodeTemplate(pattern).substitute(x=value) == expected


def test_keywords_win_over_the_mapping():
    assert CodeTemplate("($a $b $env)").substitute({"a": 1, "b": 2}, b=3, env=4) == "(1 3 4)"


def test_a_missing_value_has_its_place(tmp_path):
    path = tmp_path / "t.h"
    path.write_bytes(b"\xef\xbb\xbffirst\r\nint ${name};\r\n")
    template = CodeTemplate.from_file(path)
    assert template.substitute(name="x") == "first\nint x;\n"
    with pytest.raises(InputError, match=r"t\.h:2:5: error: no value for the placeholder 'name'"):
        template.substitute()
