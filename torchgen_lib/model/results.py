"""What the keys `results` and `checks` say of an operator, as typed expressions that can become C++ or Python."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

# The types of expressions. As in a schema, `T?` is an optional and `T[]` a list.
INT = "int"
FLOAT = "float"
BOOL = "bool"
STR = "str"
TENSOR = "Tensor"
DTYPE = "dtype"
DEVICE = "device"
MEMORY_FORMAT = "memory_format"
INTS = "int[]"
SIZE = "size"
"""An integer that may be `dynamic()` or get a name, and so can only stand for one whole size of a result."""
SIZES = "size[]"


class Expression(NamedTuple):
    """One operation, with Python's meaning. Most are named like Python's operator, function or method.

    | `operation` | `operands`                        | `text`                                      |
    |-------------|-----------------------------------|---------------------------------------------|
    | `argument`  |                                   | its name in the schema                      |
    | `variable`  |                                   | the name that `for` or `:=` gave it         |
    | `constant`  |                                   | `3`, `True`, `int64`, `cpu`, a string's text |
    | `given`     | an optional, which must not be None | the optional as the user wrote it         |
    | `if`        | condition, if true, if false      |                                             |
    | `list`      | items, and lists to unpack        |                                             |
    | `slice`     | list, start, stop                 |                                             |
    | `for`       | list, value of each item          | the variable                                |
    | `:=`        | a size                            | the name that it gets                       |
    | `dynamic`   | least, step, and perhaps greatest |                                             |

    A `dynamic` size is its least value plus a multiple of its step, which is how `2 * dynamic() + 1` is held.
    """

    operation: str
    type: str
    operands: tuple[Expression, ...] = ()
    text: str = ""

    def walk(self) -> Iterator[Expression]:
        """Yields this expression and every one inside it, in the order in which they are written."""
        waiting = [self]
        while waiting:
            expression = waiting.pop()
            yield expression
            waiting += reversed(expression.operands)


class Loop(NamedTuple):
    """The `for: VARIABLE in ITEMS` of a description that stands for several tensors of a list."""

    variable: str
    items: Expression


class TensorDescription(NamedTuple):
    """One tensor of a result. It is contiguous, unless it has `strides` or a `memory_format`."""

    shape: Expression
    dtype: Expression
    device: Expression
    strides: Expression | None = None
    memory_format: Expression | None = None
    preserved: Expression | None = None
    """The tensor whose order of dimensions `preserve_format` keeps."""
    when: Expression | None = None
    """If it is false, the tensor is None, or is left out of a `Tensor[]`."""
    loop: Loop | None = None


class Result(NamedTuple):
    """One of an operator's results: a tensor, a list of them, or a number."""

    tensors: tuple[TensorDescription, ...] = ()
    value: Expression | None = None
    """The value of a result that is an integer or a bool."""
    written: Expression | None = None
    """The written argument that this result is, if the caller passes it."""

    def expressions(self) -> Iterator[Expression]:
        """Yields every expression in the description, at any depth."""
        roots = [self.value, self.written]
        for t in self.tensors:
            roots += [t.loop.items if t.loop else None, t.when, t.shape, t.dtype, t.device]
            roots += [t.strides, t.memory_format, t.preserved]
        for root in roots:
            if root:
                yield from root.walk()


class Check(NamedTuple):
    """A condition that the inputs must meet."""

    message: str
    """The user's message, or else one made of the condition's text."""
    condition: Expression


def constant(type: str, value: object) -> Expression:
    """Returns the constant of this type whose text is `str(value)`."""
    return Expression("constant", type, text=str(value))


MEMORY_FORMATS = {
    "contiguous_format": "Contiguous",
    "channels_last": "ChannelsLast",
    "channels_last_3d": "ChannelsLast3d",
    "preserve_format": "Preserve",
}
"""The C++ name of each memory format, by its name in Python."""

DTYPES = {
    "bool": "Bool",
    "uint8": "Byte",
    "uint16": "UInt16",
    "uint32": "UInt32",
    "uint64": "UInt64",
    "int8": "Char",
    "int16": "Short",
    "int32": "Int",
    "int64": "Long",
    "float16": "Half",
    "bfloat16": "BFloat16",
    "float32": "Float",
    "float64": "Double",
    "complex32": "ComplexHalf",
    "complex64": "ComplexFloat",
    "complex128": "ComplexDouble",
    "float8_e4m3fn": "Float8_e4m3fn",
    "float8_e4m3fnuz": "Float8_e4m3fnuz",
    "float8_e5m2": "Float8_e5m2",
    "float8_e5m2fnuz": "Float8_e5m2fnuz",
    "float8_e8m0fnu": "Float8_e8m0fnu",
    "float4_e2m1fn_x2": "Float4_e2m1fn_x2",
    "short": "Short",
    "int": "Int",
    "long": "Long",
    "half": "Half",
    "float": "Float",
    "double": "Double",
    "chalf": "ComplexHalf",
    "cfloat": "ComplexFloat",
    "cdouble": "ComplexDouble",
}
"""The C++ name of each dtype, by its name in the module `torch`."""

DEVICES = {"cpu": "CPU", "cuda": "CUDA", "xpu": "XPU", "mps": "MPS"}
"""The C++ name of each type of device that a description can name."""
