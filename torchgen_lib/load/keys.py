"""The table of the keys that an entry of an operator file can have.

The loader, the checks of each kind of file, the JSON Schema and the reference in `docs/operators.md` all read this
table. To add a key:

1. Add a `Key` to the table below.
2. Add a field of the same name, with a default, to `NativeFunction` in `model/operator.py`.
3. Use the field in an output, and name it in that output's `reads`.
4. Run `.venv/bin/python -m tools.update_keys`, which rewrites the JSON Schema and the reference.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import NamedTuple

from torchgen_lib.load import value_kinds as kinds
from torchgen_lib.model.operator import NativeFunction


class Taken:
    """The key has its effect in this kind of file."""


class Ignored:
    """The key is accepted in silence, and has no effect."""


class Warned(NamedTuple):
    """The key has no effect, and gets a warning. The message may hold `{key}` and `{operator}`."""

    message: str
    help: str | None = None


class Refused(NamedTuple):
    """Any value but the default is an error. The message may hold `{key}` and `{operator}`."""

    message: str
    help: str | None = None


TAKEN = Taken()
IGNORED = Ignored()
ONLY_IN_A_LIBRARY = Refused("'{operator}' uses `{key}`, which only an operator library has")
DECIDED_BY_ATEN = Warned(
    "`{key}` has no effect, since ATen's entry for '{operator}' decides it and says otherwise", "remove the line"
)
NOT_FOR_EXECUTORCH = Warned("`{key}` has no effect on an ExecuTorch kernel", "remove it")


def _only_for_bindings(advice: str) -> Refused:
    return Refused("`{key}` steers PyTorch's own bindings, which have only ATen", f"remove it: {advice}")


class Key(NamedTuple):
    """One key. Its value goes to the field of `NativeFunction` with the same name; only `dispatch` has no field."""

    name: str
    kind: kinds.ValueKind
    example: str
    """A value in YAML, other than the default. The reference shows it, and tests load it."""
    description: str
    """Plain text, which both an editor and the reference show."""
    notes: str = ""
    """Markdown, which the reference adds to the description."""
    is_ours: bool = False
    """True if PyTorch's own generator does not know the key."""
    aten: Taken | Refused = TAKEN
    """What ATen's `native_functions.yaml` does with the key."""
    library: Taken | Refused = TAKEN
    """What an operator library's file does with it."""
    overlay: Taken | Warned = DECIDED_BY_ATEN
    """What a backend's overlay does with it. The warning is only for a value that differs from ATen's."""
    executorch: Taken | Ignored | Warned = NOT_FOR_EXECUTORCH
    """What ExecuTorch's files do with it. They ignore the keys that only describe an operator."""

    @property
    def default(self) -> object:
        """Returns the field's value for an entry that lacks this key. `func` and `dispatch` have no default."""
        return getattr(NativeFunction, self.name)

    def is_set_in(self, f: NativeFunction) -> bool:
        """True if the operator has a value other than the default for this key."""
        return bool(getattr(f, self.name) != self.default)


# The reference lists the keys in this order.
_TABLE = (
    Key(
        "func",
        kinds.SCHEMA,
        example="foo(Tensor self) -> Tensor",
        description="The schema: name.overload(arguments) -> returns.",
        notes="Every entry needs it. The name may have the namespace, as in `myops::foo`. See [Schemas](schemas.md).",
        overlay=TAKEN,
        executorch=TAKEN,
    ),
    Key(
        "doc",
        kinds.TEXT,
        example="Clips softly.",
        description="The Python function's docstring.",
        is_ours=True,
        executorch=IGNORED,
    ),
    Key(
        "dispatch",
        kinds.DISPATCH_TABLE,
        example="{CPU: foo_cpu}",
        description=(
            "The kernel of each dispatch key. Default: a CompositeImplicitAutograd kernel named like the operator."
        ),
        notes="See [Kernels](#kernels).",
        overlay=TAKEN,
        executorch=TAKEN,
    ),
    Key(
        "ufunc_inner_loop",
        kinds.INNER_LOOPS,
        example="foo (Floating, Half)",
        description="Makes the operator pointwise, from one scalar function: `softclip (Floating)`.",
        notes="See [Ufuncs](ufuncs.md).",
    ),
    Key(
        "autogen",
        kinds.OPERATOR_NAMES,
        example="foo.out",
        description="Forms to derive from this one, such as foo.out and foo_.",
        notes="An operator that writes its arguments can also derive `foo` or `foo_functional`.",
    ),
    Key(
        "tags",
        kinds.NAMES,  # `keys_with_tags` narrows this to the tags that exist.
        example="pointwise",
        description="Tags of PyTorch's tags.yaml.",
        notes="`pointwise` gives the operator a Meta kernel and a batch rule.",
        executorch=IGNORED,
    ),
    Key(
        "results",
        kinds.RESULTS,
        example="[{like: self, dtype: bool}]",
        description="The shape and dtype of each result. It gives the operator a Meta kernel.",
        notes="See [Describing results](results.md).",
        is_ours=True,
        aten=ONLY_IN_A_LIBRARY,
    ),
    Key(
        "checks",
        kinds.CHECKS,
        example="[self.dim() == 2]",
        description="Conditions that the inputs must meet, as Python expressions.",
        notes="See [Checking the inputs](results.md#checking-the-inputs).",
        is_ours=True,
        aten=ONLY_IN_A_LIBRARY,
    ),
    Key(
        "autocast",
        kinds.AUTOCAST,
        example="float32",
        description="What floating inputs are cast to under autocast: float32, lower_precision or promote.",
        notes="See [Autocast](results.md#autocast).",
        is_ours=True,
        aten=ONLY_IN_A_LIBRARY,
    ),
    Key(
        "vmap",
        kinds.CPP_NAME,
        example="foo_batched",
        description="The name of the batch rule.",
        notes="A ufunc or an operator tagged `pointwise` needs none. See [Vmap](transforms.md#vmap).",
        is_ours=True,
        aten=ONLY_IN_A_LIBRARY,
    ),
    Key(
        "functionalize",
        kinds.SWITCH,
        example="True",
        description="Asks for a Functionalize kernel, for an operator that writes its arguments.",
        notes="See [Operators that write their arguments](transforms.md#operators-that-write-their-arguments).",
        is_ours=True,
        aten=ONLY_IN_A_LIBRARY,
    ),
    Key(
        "structured",
        kinds.SWITCH,
        example="True",
        description="Marks the out= form of a structured operator.",
        notes="See [Structured operators](#structured-operators).",
        overlay=TAKEN,
    ),
    Key(
        "structured_delegate",
        kinds.OPERATOR_NAME,
        example="foo.out",
        description="The name of the structured out= form that serves this one.",
        executorch=IGNORED,
    ),
    Key(
        "structured_inherits",
        kinds.CPP_NAME,
        example="TensorIteratorBase",
        description="The meta class's parent, such as TensorIteratorBase.",
        notes="Default: `at::impl::MetaBase`.",
        executorch=IGNORED,
    ),
    Key(
        "precomputed",
        kinds.PRECOMPUTED,
        example="[dim -> int dim]",
        description="Values that the meta function hands to the kernel: lines of `dim -> int dim`, or `int size`.",
        executorch=IGNORED,
    ),
    Key(
        "device_check",
        kinds.one_of("device check", {"ExactSame": True, "NoCheck": False}),
        example="NoCheck",
        description="NoCheck lets an accelerator's kernel take tensors on several devices.",
        notes="Default: `ExactSame`.",
        overlay=TAKEN,
        executorch=IGNORED,
    ),
    Key(
        "device_guard",
        kinds.SWITCH,
        example="False",
        description="Whether the first tensor's device is made current for an accelerator's kernel.",
        overlay=TAKEN,
        executorch=IGNORED,
    ),
    Key(
        "cpp_no_default_args",
        kinds.NAMES,
        example="[dim]",
        description="Arguments whose defaults the C++ functions leave out.",
        executorch=IGNORED,
    ),
    Key(
        "use_const_ref_for_mutable_tensors",
        kinds.SWITCH,
        example="True",
        description="Passes a written tensor as const at::Tensor&.",
        executorch=TAKEN,
    ),
    Key(
        "manual_kernel_registration",
        kinds.SWITCH,
        example="True",
        description="Registers the schema alone; you register every kernel.",
    ),
    Key(
        "variants",
        kinds.VARIANTS,
        example="function, method",
        description="Whether it is a function, a method of Tensor, or both. Only ATen can have methods.",
        notes="In a library, `method` is an error, since `at::Tensor` is compiled into PyTorch. Default: `function`.",
        executorch=IGNORED,
    ),
    Key(
        "python_module",
        kinds.NAME,
        example="nn",
        description="The submodule of torch that has the Python function. Only for ATen.",
        library=_only_for_bindings("the library's own Python module has every operator"),
        executorch=IGNORED,
    ),
    Key(
        "category_override",
        kinds.NAME,
        example="factory",
        description="The category in PyTorch's Python bindings. Only for ATen.",
        library=_only_for_bindings("the library's own Python module has every operator"),
        executorch=IGNORED,
    ),
    Key(
        "manual_cpp_binding",
        kinds.SWITCH,
        example="True",
        description="The C++ function is written by hand. Only for ATen.",
        library=_only_for_bindings("to wrap the C++ function, write one of another name that calls it"),
        executorch=IGNORED,
    ),
)

KEYS: Mapping[str, Key] = {key.name: key for key in _TABLE}


def keys_with_tags(tags: Collection[str]) -> Mapping[str, Key]:
    """Returns `KEYS`, with a `tags` key that accepts only the tags of one tags file."""
    return {**KEYS, "tags": KEYS["tags"]._replace(kind=kinds.some_of("tag", tags))}
