"""Random operator files that are valid for torchgen and for us."""

import random

# Each type with the defaults that it may have.
TYPES = {
    "Tensor": [],
    "Tensor?": ["None"],
    "Tensor[]": [],
    "Tensor?[]": [],
    "Scalar": ["1", "0.5", "-2"],
    "Scalar?": ["None"],
    "Scalar[]": [],
    "int": ["0", "-1", "Mean"],
    "int?": ["None", "3"],
    "int[]": ["[]", "[0,1]"],
    "int[2]": ["1", "[]", "[1,2]"],
    "int[1]?": ["None"],
    "SymInt": ["0", "-100"],
    "SymInt?": ["None"],
    "SymInt[]": ["[]"],
    "SymInt[3]": ["1"],
    "SymInt[]?": ["None"],
    "float": ["1e-05", "0.0", "2"],
    "float?": ["None"],
    "float[]?": ["None"],
    "bool": ["True", "False"],
    "bool?": ["None", "False"],
    "bool[3]": [],
    "str": ['"mean"', "'none'", '""', "'say \"no\"'"],
    "str?": ["None"],
    "ScalarType": [],
    "ScalarType?": ["None", "long"],
    "MemoryFormat": ["contiguous_format"],
    "Layout?": ["None"],
    "Device?": ["None"],
}
# Some are names that the generated code would like for its own variables.
NAMES = [
    "other",
    "weight",
    "dim",
    "eps",
    "mode",
    "op",
    "guard",
    "result",
    "keys",
    "scope",
    "size",
    "name",
    "precomputed",
]
BACKENDS = ["CPU", "CUDA", "Meta", "SparseCPU", "QuantizedCPU", "NestedTensorCUDA", "MkldnnCPU", "MPS"]
OPTIONS = ["ScalarType? dtype=None", "Layout? layout=None", "Device? device=None", "bool? pin_memory=None"]
_STRUCTURED = [name for name in TYPES if name not in ("SymInt[]?", "Scalar[]")]  # torchgen fails on these.
_VIEW = ["int", "int?", "int[]", "SymInt", "SymInt?", "SymInt[]", "bool", "float"]


def random_operators(seed, count):
    maker = _Maker(random.Random(seed))
    kinds = [getattr(maker, name) for name in sorted(vars(_Maker)) if name.startswith("make_")]
    return "\n".join(entry for i in range(count) for entry in kinds[i % len(kinds)](f"op{i}x"))


def _entry(name, positional, keywords, returns, **keys):
    arguments = ", ".join(positional + (["*", *keywords] if keywords else []))
    returned = returns[0] if len(returns) == 1 else f"({', '.join(returns)})"
    lines = [f"- func: {name}({arguments}) -> {returned}"]
    for key, value in keys.items():
        if isinstance(value, dict):
            lines += [f"  {key}:", *(f"    {k}: {v}" for k, v in value.items())]
        elif value is not None:
            lines.append(f"  {key}: {value}")
    return "\n".join(lines) + "\n"


def _outs(count, first="a"):
    aliases = [chr(ord(first) + i) for i in range(count)]
    return [f"Tensor({a}!) out{i}" for i, a in enumerate(aliases)], [f"Tensor({a}!)" for a in aliases]


class _Maker:
    def __init__(self, rng):
        self.rng = rng

    def maybe(self, value):
        return self.rng.choice([value, None])

    def arguments(self, types=TYPES, names=NAMES):
        """Returns positional and keyword-only arguments. Those with defaults come last."""
        required, defaulted = [], []
        for name in self.rng.sample(names, self.rng.randint(0, 5)):
            type = self.rng.choice(list(types))
            if TYPES[type] and self.rng.random() < 0.5:
                defaulted.append(f"{type} {name}={self.rng.choice(TYPES[type])}")
            else:
                required.append(f"{type} {name}")
        arguments = required + defaulted
        split = self.rng.randint(0, len(arguments))
        return arguments[:split], arguments[split:]

    def dispatch(self, stem, arguments, backends=BACKENDS):
        symint = "_symint" if any("SymInt" in a for a in arguments) and self.rng.random() < 0.5 else ""
        keys = self.rng.sample(backends, self.rng.randint(1, 3))
        if self.rng.random() < 0.3:
            keys.append("CompositeExplicitAutograd")
        return {key: f"{stem}_{self.rng.choice(['any', key.lower()])}{symint}" for key in keys}

    def common(self):
        return {
            "device_check": self.maybe("NoCheck"),
            "device_guard": self.maybe("False"),
            "tags": self.maybe(self.rng.choice(["pointwise", "[core, reduction]"])),
        }

    def variants(self):
        return self.rng.choice([None, "function", "method", "function, method"])

    def overload(self):
        """Returns the suffixes of the name and of its out= form."""
        name = self.maybe("Tensor")
        return (f".{name}", f".{name}_out") if name else ("", ".out")

    def make_composite(self, name):
        positional, keywords = self.arguments()
        choices = ["Tensor", "Tensor", "Tensor[]", "int", "SymInt", "bool", "float", "Scalar"]
        returns = [self.rng.choice(choices) for _ in range(self.rng.randint(0, 3))]
        if self.rng.random() < 0.3:
            returns = [f"{type} {label}" for type, label in zip(returns, NAMES, strict=False)]
        module = self.maybe("nn")
        keys = {"python_module": module, "variants": None if module else self.variants()}
        manual = self.maybe(self.maybe("True"))
        yield _entry(name, ["Tensor self", *positional], keywords, returns, **keys, manual_cpp_binding=manual)

    def make_functional_with_derived_out(self, name):
        positional, keywords = self.arguments()
        overload, out = self.overload()
        returns = [self.rng.choice(["Tensor", "Tensor", "Tensor[]"]) for _ in range(self.rng.randint(1, 3))]
        defaulted = [a.split("=")[0].split()[-1] for a in positional + keywords if "=" in a]
        keys = {"cpp_no_default_args": self.maybe(f"[{defaulted[0]}]") if defaulted else None, **self.common()}
        keys.update(dispatch=self.dispatch(name, positional + keywords), autogen=name + out, variants=self.variants())
        yield _entry(name + overload, ["Tensor self", *positional], keywords, returns, **keys)

    def make_three_forms(self, name):
        positional, keywords = self.arguments()
        overload, out = self.overload()
        forms = [
            (name + overload, "Tensor self", [], "Tensor", "f"),
            (f"{name}_{overload}", "Tensor(a!) self", [], "Tensor(a!)", "i"),
            (name + out, "Tensor self", ["Tensor(a!) out"], "Tensor(a!)", "o"),
        ]
        for full, first, outs, returns, stem in forms:
            dispatch = self.dispatch(name + stem, positional + keywords)
            yield _entry(full, [first, *positional], keywords + outs, [returns], dispatch=dispatch, **self.common())

    def make_inplace_with_derived_forms(self, name):
        positional, keywords = self.arguments()
        overload, out = self.overload()
        first, returns = self.rng.choice([("Tensor(a!) self", ["Tensor(a!)"]), ("Tensor(a!)[] self", [])])
        keys = {"dispatch": self.dispatch(name, positional + keywords), "autogen": f"{name}{overload}, {name}{out}"}
        yield _entry(f"{name}_{overload}", [first, *positional], keywords, returns, **keys, **self.common())

    def make_mutable(self, name):
        positional, keywords = self.arguments()
        written = [f"Tensor({a}!) state_{a}" for a in "ab"[: self.rng.randint(1, 2)]]
        returns = ["Tensor"] * self.rng.randint(1, 2)
        keys = {"dispatch": self.dispatch(name, positional + keywords), "autogen": f"{name}_functional, {name}.out"}
        yield _entry(name, ["Tensor self", *written, *positional], keywords, returns, **keys)

    def make_structured(self, name):
        positional, keywords = self.arguments(_STRUCTURED)
        count = self.rng.randint(1, 3)
        outs, returns = _outs(count)
        delegate = {"structured_delegate": f"{name}.out", "variants": self.variants()}
        sparse = self.maybe({"SparseCPU": f"{name}_sparse"})
        yield _entry(name, ["Tensor self", *positional], keywords, ["Tensor"] * count, **delegate, dispatch=sparse)
        if count == 1:
            yield _entry(f"{name}_", ["Tensor(a!) self", *positional], keywords, returns, **delegate)
        replaced = [f"{a.split('=')[0].split()[-1]} -> int low, bool high" for a in positional[:1]]
        precomputed = self.maybe(repr([*replaced, "int extra, DimVector sizes"]))
        dispatch = {key: f"{name}_{key.lower()}" for key in self.rng.sample(["CPU", "CUDA", "MPS"], 2)}
        keys = {"structured": "True", "structured_inherits": self.maybe("TensorIteratorBase"), "dispatch": dispatch}
        yield _entry(
            f"{name}.out", ["Tensor self", *positional], keywords + outs, returns, **keys, precomputed=precomputed
        )

    def make_ufunc(self, name):
        tensors = ["Tensor self", "Tensor other", "Tensor third"][: self.rng.randint(1, 3)]
        keywords = self.rng.choice([[], ["Scalar alpha=1"]])
        loops = {"Generic": f"{name} (FloatingAndComplex, Half)", "ScalarOnly": f"{name} (Bool, Integral)"}
        keys = {"structured": "True", "structured_inherits": "TensorIteratorBase", "ufunc_inner_loop": loops}
        yield _entry(name, tensors, keywords, ["Tensor"], structured_delegate=f"{name}.out")
        yield _entry(f"{name}.out", tensors, [*keywords, "Tensor(a!) out"], ["Tensor(a!)"], **keys)

    def make_view(self, name):
        positional, keywords = self.arguments(_VIEW, [n for n in NAMES if n != "name"])  # ATen's own macro takes it.
        symint = "_symint" * any("SymInt" in a for a in positional + keywords)
        many = self.rng.random() < 0.3
        first, view = ("Tensor(a -> *) self", "Tensor(a)[]") if many else ("Tensor(a) self", "Tensor(a)")
        yield _entry(name, [first, *positional], keywords, [view], dispatch={"CompositeExplicitAutograd": name})
        keys = {"dispatch": {"CompositeExplicitAutogradNonFunctional": f"{name}_copy{symint}"}, "tags": "view_copy"}
        returns = ["Tensor[]" if many else "Tensor"]
        yield _entry(
            f"{name}_copy", ["Tensor self", *positional], keywords, returns, **keys, autogen=f"{name}_copy.out"
        )
        if not many and self.rng.random() < 0.5:
            keys = {"dispatch": {"CompositeExplicitAutograd": f"{name}_"}, "tags": "inplace_view"}
            yield _entry(f"{name}_", ["Tensor(a!) self", *positional], keywords, ["Tensor(a!)"], **keys)

    def make_factory(self, name):
        positional = ["SymInt[] size", *self.rng.choice([[], ["Tensor like"], ["Scalar fill"]])]
        keywords = [*OPTIONS, *self.rng.choice([[], ["MemoryFormat? memory_format=None"]])]
        name = self.rng.choice([name, f"{name}_like", f"new_{name}"])
        yield _entry(
            name, positional, keywords, ["Tensor"], dispatch=self.dispatch(name, positional), autogen=f"{name}.out"
        )
