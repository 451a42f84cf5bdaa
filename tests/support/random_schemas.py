"""Random schemas in canonical spelling. Many are not valid operators; the loader says which."""

from torchgen_lib.model.types import BASE_TYPES

_NAMES = ["self", "other", "x", "dim", "eps", "T", "_k", "inf", "lambda", "from", "Tensor2", "out", "in", "None", "a1"]
_SUFFIXES = ["", "", "", "", "?", "?", "[]", "[]", "[2]", "[]?", "[3]?", "?[]", "[][]", "[2][]", "[][2]"]
_ANNOTATIONS = ["(a)", "(a!)", "(b!)", "(c!)", "(a -> *)", "(a|b)", "(b -> a|b)"]
_STRING_PARTS = [
    *"ab ,()[]=*#$%/é漢😀\t'\"",
    "->",
    "Tensor!",
    *(f"\\{c}" for c in "\\'\"abfnrtvx0"),
    r"\101",
    r"\303\251",
]
_NAMED = {
    "bool": ["True", "False"],
    "SymBool": ["True"],
    "ScalarType": ["long", "float"],
    "Layout": ["strided"],
    "MemoryFormat": ["contiguous_format"],
}


def _integer(rng):
    return rng.choice([str(rng.randint(-9, 200)), str(rng.choice([1, -1]) * (2**63 + rng.randint(-2, 1))), "Mean"])


def _number(rng):
    mantissa = rng.choice(["", "-"]) + rng.choice(["1", "0.5", ".25", "3.", "0.0", "12.75", "007.5"])
    return mantissa + rng.choice(["", "", "e-05", "e+3", "E5", "e308", "e-308", "e999"])


def _value(rng, base):
    if base == "str":
        quote = rng.choice("'\"")
        return quote + "".join(p for p in rng.choices(_STRING_PARTS, k=rng.randint(0, 5)) if p != quote) + quote
    if base in ("float", "Scalar"):
        return rng.choice([_number(rng), _number(rng), _integer(rng), "True"])
    return rng.choice(_NAMED[base]) if base in _NAMED else _integer(rng)


def _type(rng):
    base = rng.choice([*BASE_TYPES, *["Tensor", "int", "float", "Scalar", "str", "SymInt"] * 4])
    annotation = rng.choice(_ANNOTATIONS) if base == "Tensor" and rng.random() < 0.4 else ""
    return base, base + annotation + rng.choice(_SUFFIXES[:8] if annotation else _SUFFIXES)


def _argument(rng, name, has_default):
    base, type = _type(rng)
    if not has_default:
        return f"{type} {name}"
    items = ",".join(_value(rng, base) for _ in range(rng.randint(0, 3)))
    choices = [_value(rng, base)]
    if type.endswith("?"):
        choices.append("None")
    if "[" in type:
        choices += [f"[{items}]", f"[{items}]"]  # Twice, so that a list is the likeliest default.
    return f"{type} {name}={rng.choice(choices)}"


def random_schema(rng):
    names = rng.sample(_NAMES, rng.randint(0, 4))
    required = rng.randint(0, len(names))
    arguments = [_argument(rng, name, i >= required) for i, name in enumerate(names)]
    if arguments and rng.random() < 0.3:
        arguments.insert(rng.randrange(len(arguments)), "*")
    returns = [_type(rng)[1] + rng.choice(["", f" {name}"]) for name in rng.sample(_NAMES, rng.choice([0, 1, 1, 2]))]
    name = rng.choice(["", "ns::"]) + rng.choice(["f", "_g2", "__and__", "yield"])
    name += rng.choice(["", "", ".Tensor", ".out", ".from", ".is", ".default"])
    if rng.random() < 0.1:
        name, arguments, returns = "f_", ["Tensor(a!) self", *arguments], ["Tensor(a!)"]
    return f"{name}({', '.join(arguments)}) -> {returns[0] if len(returns) == 1 else '(' + ', '.join(returns) + ')'}"
