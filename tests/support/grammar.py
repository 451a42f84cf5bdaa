"""Draws schemas from the whole grammar of PyTorch's parser. It knows nothing of our own model of a schema."""

import re
from typing import NamedTuple

CLASS = "__torch__.torch.classes.myops.Counter"
_COMMON = ["Tensor"] * 8 + ["int", "float", "bool", "str", "SymInt"] * 2
_RARE = [
    *("Scalar", "SymBool", "complex", "ScalarType", "Layout", "MemoryFormat", "Device", "DeviceIndex", "Generator"),
    *("Any", "None", "QScheme", "Storage", "Stream", CLASS),
]
# Python can give these only as None or in an empty list.
WITHOUT_VALUES = ["Capsule", "Quantizer", "AnyEnumType", "AnyClassType", "Future", "Await", "RRef"]
_ARGUMENT_NAMES = [
    *("self", "x", "other", "out", "dim", "result", "grad", "options", "scope", "op", "keys", "T", "_k", "x_value"),
    *(
        "new",
        "new_",
        "template",
        "errno",
        "NULL",
        "lambda",
        "lambda_",
        "from",
        "int64_t",
        "unwrap",
        "_ops",
        "at",
        "std",
    ),
]
_OPERATOR_NAMES = [
    "f{}",
    "f{}",
    "f{}_",
    "f{}_out",
    "f{}_functional",
    "_F{}",
    "__f{}__",
    "f{}.out",
    "f{}_.new",
    "CPU_{}",
]
_ALIASES = ["a", "b", "out", "a0", "Slot_1", "c", "d", "e", "kept", "z"]

_GOOD_DEFAULTS = {
    "int": ["0", "-3", "0xFF", "010", "Mean", "9223372036854775807", "-9223372036854775808"],
    "SymInt": ["2"],
    "DeviceIndex": ["1"],
    "float": ["1", "0.5", "-1e-05", ".25", "3.", "0x1p3", "1E2"],
    "complex": ["2j", "-0.5j"],
    "bool": ["True", "False"],
    "str": ["'a'", '""', r'"a\"b\n, )"', r"'\303\251'"],
    "Scalar": ["1", "2.5", "True", "3j"],
    "ScalarType": ["long", "float", "complex", "bfloat16", "float8_e4m3fn", "uint4", "cdouble", "7"],
    "Layout": ["strided"],
    "MemoryFormat": ["contiguous_format", "2"],
    "Device": ["'cpu'"],
}
_ODD_DEFAULTS = [
    *(
        "None",
        "[]",
        "[1,2]",
        "[True]",
        "[0.5]",
        "[half]",
        "[2j]",
        "12",
        "1e999",
        "1E3",
        "0x1e",
        "inf",
        "true",
        "+1",
        "1.f",
    ),
    *("'cuda:1'", "'npu'", "'cuda:01'", r"'\d'", "9223372036854775808", "channels_last", "int4", "- 2", "0x.8p1"),
]


class Drawn(NamedTuple):
    """A type: a word such as `int`, or `?`, `[]`, `()`, `Dict` and so on around its `parts`."""

    kind: str
    parts: tuple = ()
    size: int | None = None

    @property
    def holds_tensors(self):
        return self.kind == "Tensor" or (self.kind not in WITHOUT_VALUES and any(p.holds_tensors for p in self.parts))


TENSOR = Drawn("Tensor")


class Result(NamedTuple):
    type: Drawn
    role: str = "new"
    """`new`, `argument` if it is the written argument `source`, or `view` if it views that argument."""
    source: int | None = None


class Operator(NamedTuple):
    schema: str
    arguments: list[Drawn]
    written: list[int]
    results: list[Result]


def spelled(type, annotation="", outermost=False):
    """Returns the type's text. The annotation follows the innermost type, or the outermost that can have one."""
    if type.kind == "?":
        return spelled(type.parts[0], annotation, outermost) + "?"
    if type.kind == "[]":
        suffix = f"[{'' if type.size is None else type.size}]"
        if outermost:
            return spelled(type.parts[0]) + suffix + annotation
        return spelled(type.parts[0], annotation) + suffix
    if type.kind == "()":
        return f"({', '.join(spelled(p, annotation if p.holds_tensors else '') for p in type.parts)})"
    if type.parts:
        return f"{type.kind}({', '.join(map(spelled, type.parts))}){annotation}"
    return type.kind + annotation


class Drawer:
    """Draws operators. If `is_wild`, many have something that PyTorch refuses, or defaults that no kernel can take."""

    def __init__(self, rng, is_wild=False):
        self.rng = rng
        self.is_wild = is_wild

    def type(self, depth=0):
        rng = self.rng
        shape = rng.choice(["", "", "", "", "?", "?", "[]", "[]", "()", "Dict", "other"]) if depth < 3 else ""
        if not shape:
            return Drawn(rng.choice(rng.choice([_COMMON, _COMMON, _RARE])))
        inner = self.type(depth + 1)
        if shape == "?":
            return inner if inner.kind == "?" else Drawn("?", (inner,))
        if shape == "[]":
            may_have_size = depth == 0 or self.is_wild
            return Drawn("[]", (inner,), rng.choice([None, None, None, 2]) if may_have_size else None)
        if shape == "()":
            return Drawn("()", (inner, self.type(depth + 1), TENSOR)[: rng.choice([0, 1, 2, 2, 2, 3])])
        if shape == "Dict":
            keys = _COMMON + _RARE if self.is_wild else ["str", "str", "int", "float", "bool", "Device"]
            return Drawn("Dict", (Drawn(rng.choice(keys)), inner))
        if rng.random() < 0.6:
            return Drawn("Union", (inner, Drawn(rng.choice(["str", "None", "bool"]))))
        kind = rng.choice(WITHOUT_VALUES)
        return Drawn("?", (Drawn(kind, (inner,) if kind in ("Future", "Await", "RRef") else ()),))

    def default(self, type):
        """Returns a default, or None if the type can have none."""
        rng = self.rng
        if self.is_wild and rng.random() < 0.5:
            return rng.choice(_ODD_DEFAULTS + rng.choice(list(_GOOD_DEFAULTS.values())))
        if type.kind == "?":
            is_plain = type.parts[0].kind in ("int", "bool", "str", "ScalarType")
            return self.default(type.parts[0]) if is_plain and rng.random() < 0.4 else "None"
        if type.kind == "[]" and type.parts[0].kind in ("int", "SymInt", "float", "bool", "complex", "ScalarType"):
            items = [self.default(type.parts[0]) for _ in range(type.size or rng.randint(0, 2))]
            return items[0] if type.size and rng.random() < 0.5 else f"[{','.join(items)}]"
        return rng.choice(_GOOD_DEFAULTS[type.kind]) if type.kind in _GOOD_DEFAULTS else None

    def operator(self, number):
        rng = self.rng
        names = rng.sample(_ARGUMENT_NAMES, rng.randint(0, 5))
        if names and "self" not in names and rng.random() < 0.3:
            names[0] = "self"
        if self.is_wild and names and rng.random() < 0.05:
            names[-1] = rng.choice(["in", "class", "None", "print"])
        types = [TENSOR if rng.random() < 0.35 else self.type() for _ in names]
        aliases = dict(enumerate(rng.sample(_ALIASES, len(names))))
        annotated = [i for i, type in enumerate(types) if rng.random() < (0.45 if type.holds_tensors else 0.03)]
        written = [i for i in annotated if rng.random() < 0.8]
        results = self._results(types, annotated, written)

        star = rng.choice([len(names), len(names), rng.randint(0, len(names))])
        texts = []
        needs_default = False
        for i, (name, type) in enumerate(zip(names, types, strict=True)):
            annotation = f"({aliases[i]}{'!' * (i in written)})" * (i in annotated)
            if i in written and i not in [result.source for result in results]:
                annotation = rng.choice([annotation, "!", "!", f"({aliases[i]}! -> {aliases[i]}|*)"])
            default = self.default(type) if (needs_default and i < star) or rng.random() < 0.3 else None
            if default is None and needs_default and not self.is_wild and type.kind != "[]":
                star = min(star, i)
            needs_default |= default is not None
            texts.append(f"{spelled(type, annotation, rng.random() < 0.3)} {name}" + f"={default}" * bool(default))
        if star < len(names):
            texts.insert(star, "*")

        returns = []
        for result in results:
            annotation = {"new": "", "argument": "({}!)", "view": "({})"}[result.role].format(
                aliases.get(result.source)
            )
            if result == Result(TENSOR) and rng.random() < 0.05:
                annotation = rng.choice(["!", "(fresh)"])
            returns.append(spelled(result.type, annotation) + rng.choice(["", "", f" {rng.choice(_ARGUMENT_NAMES)}"]))
        joined = ", ".join(returns)
        if len(returns) != 1 or joined.startswith("("):
            joined = f"({joined})"
        schema = f"{rng.choice(_OPERATOR_NAMES).format(number)}({', '.join(texts)}) -> {joined}"
        return Operator(schema, types, [i for i in written if types[i].holds_tensors], results)

    def _results(self, types, annotated, written):
        rng = self.rng
        if rng.random() < 0.08:
            return [Result(Drawn("None"))]
        results = [Result(TENSOR if rng.random() < 0.6 else self.type()) for _ in range(rng.choice([0, 1, 1, 1, 2]))]
        for i in annotated:
            if not types[i].holds_tensors or rng.random() < 0.5:
                continue
            if i in written:
                type = TENSOR if types[i] == Drawn("?", (TENSOR,)) and rng.random() < 0.7 else types[i]
                results.insert(rng.randint(0, len(results)), Result(type, "argument", i))
            elif types[i] == TENSOR:
                results.append(Result(rng.choice([TENSOR, Drawn("[]", (TENSOR,))]), "view", i))
        return results


def facts(schema):
    """Returns all that a schema of PyTorch's says, but for its namespace and the spelling of its alias sets."""
    numbers = {}

    def numbered(annotation):
        before, _, after = annotation[1].partition(" -> ")
        sides = [set(before.rstrip("!").split("|")), set((after or before).rstrip("!").split("|"))]
        names = [sorted(numbers.setdefault(name, len(numbers)) for name in sorted(side)) for side in sides]
        return f"{names}{'!' * ('!' in before)}"

    parts = []
    for part in [*schema.arguments, *schema.returns]:
        default = repr(part.default_value) if part.has_default_value() else None
        parts.append((part.name, str(part.real_type), part.N, default, part.kwarg_only, part.is_write))
    aliases = [numbered(found) for found in re.finditer(r"(?<=[\w\])])\(([\w$|*]+!?(?: -> [\w|*]*)?)\)", tail(schema))]
    return schema.name.rpartition("::")[2], schema.overload_name, len(schema.arguments), parts, aliases


def tail(schema):
    """Returns a schema's text from its first argument on."""
    return str(schema).partition("(")[2]
