"""The Python of `results` and `checks`: the fake kernels, with which `torch.compile` and `torch.export` trace a call.

The C++ Meta kernel cannot serve for that. It can neither make a size that depends on the data, nor name a device.
`d` is the object in `templates/library/module/described.py.in`, which has every function that the expressions call.
"""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.library.described.names import (
    LocalNames,
    arguments_in,
    expressions_in_checks,
    expressions_in_results,
    shown_arguments,
)
from torchgen_lib.library.python_signatures import python_default, python_name
from torchgen_lib.model.dispatch import META
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.results import (
    DEVICE,
    DTYPE,
    INT,
    MEMORY_FORMAT,
    SIZE,
    STR,
    Expression,
    Result,
    TensorDescription,
)
from torchgen_lib.model.schema import Argument, Return
from torchgen_lib.support.code_template import indent
from torchgen_lib.support.own_templates import own_template

_INFIX = ("+", "-", "*", "/", "//", "%", "==", "!=", "<", "<=", ">", ">=")
# Any other operation is the function of its name in `d`.
_FORMATS = {
    "shape": "{0}.shape",
    "strides": "{0}.stride()",
    "size": "{0}.size({1})",
    "stride": "{0}.stride({1})",
    "numel": "{0}.numel()",
    "dim": "{0}.dim()",
    "element_size": "{0}.element_size()",
    "dtype": "{0}.dtype",
    "device": "{0}.device",
    "is_floating_point": "{0}.is_floating_point()",
    "is_contiguous": "{0}.is_contiguous()",
    "item": "{0}[{1}]",
    "slice": "{0}[{1}:{2}]",
    "is None": "({0} is None)",
    "if": "({1} if {0} else {2})",
    "not": "{d}.negation({0})",
    "and": "{d}.both({0}, lambda: {1})",
    "or": "{d}.either({0}, lambda: {1})",
    "**": "{d}.power({0}, {1})",
}


def fake_kernels(functions: Sequence[NativeFunction]) -> str:
    """Returns the part of the module's set-up that registers the fake kernels, or "" if no operator has `results`."""
    described = [f for f in functions if f.results]
    if not described:
        return ""
    dynamic = {_family_of(f) for f in described if any(e.operation == "dynamic" for e in expressions_in_results(f))}
    kernels = [_FakeKernel(f).definition() for f in described]
    # These forms call the described one, which must then be reached with fake tensors and not with meta tensors.
    for f in functions:
        if _family_of(f) not in dynamic or f.results or f.decomposes or META in f.dispatch_keys:
            continue
        if f.func.out:
            kernels.append(f'register("{f.qualified_name}", refuse_to_resize)')
        elif f.generated and not f.func.mutations:
            kernels.append(f'register("{f.qualified_name}", run_composite)')
    return own_template("library/module/described.py.in").substitute(kernels="\n\n".join(kernels)).rstrip()


def _family_of(f: NativeFunction) -> tuple[str, tuple[str, ...]]:
    """Returns what the forms of one operation share, and other overloads hardly do."""
    return f.root_name, tuple(f"{a.type} {a.schema_name}" for a in f.func.positional)


class _FakeKernel:
    """Writes one operator's fake kernel."""

    def __init__(self, f: NativeFunction) -> None:
        self._f = f
        self._names = LocalNames(f, lambda a: python_name(a.schema_name))
        self._d = self._names.own("d")

    def definition(self) -> str:
        f, d = self._f, self._d
        lines = []
        for check in f.checks:
            arguments = [self._text(check.condition), repr(f"{f.qualified_name}: {check.message}")]
            arguments += [f'("{a.schema_name}", {self._name_of(a)})' for a in shown_arguments(f, check.condition)]
            lines.append(f"{d}.check({', '.join(arguments)})")
        variables = [self._names.own(f"result{number}") for number in range(len(f.results))]
        for result, declared, variable in zip(f.results, f.func.returns, variables, strict=True):
            lines += self._result(result, declared, variable)
        lines.append(f"return {', '.join(variables)}")

        used = arguments_in(f, expressions_in_checks(f) + expressions_in_results(f))
        parameters = [d, "*", *map(self._parameter, used)] if used else [d]
        head = f'@describes("{f.qualified_name}")\ndef _({", ".join(parameters)}):\n'
        return head + indent("\n".join(lines), "    ")

    def _name_of(self, argument: Argument) -> str:
        return self._names.argument(argument.schema_name)

    def _parameter(self, argument: Argument) -> str:
        """Returns a parameter with its default, since PyTorch leaves out an argument that has that value."""
        if argument.default is None:
            return self._name_of(argument)
        default = python_default(argument)
        listed = argument.type.elem if argument.type.is_optional else argument.type
        if listed and listed.size and not default.startswith(("(", "None")):
            default = f"({default},) * {listed.size}"
        if argument.type.base == "Device" and default != "None":
            default = f"_torch.device({default})"
        return f"{self._name_of(argument)}={default}"

    def _result(self, result: Result, declared: Return, variable: str) -> list[str]:
        whole = result.value or (None if result.tensors else result.written)
        if whole:
            text = self._text(whole)
            if declared.type.text in ("int", "bool"):
                text = f"{self._d}.{declared.type}({text})"  # PyTorch takes no symbol for these types.
            return [f"{variable} = {text}"]
        if not declared.type.is_list:
            return [f"{variable} = {self._tensor_or_none(result.tensors[0], result.written)}"]

        lines = [f"{variable} = []"]
        for tensor in result.tensors:
            heads = []
            if tensor.loop:
                heads.append(f"for {self._names.variable(tensor.loop.variable)} in {self._text(tensor.loop.items)}:")
            if tensor.when and declared.type.text == "Tensor[]":
                heads.append(f"if {self._text(tensor.when)}:")
                item = self._tensor(tensor, None)
            else:
                item = self._tensor_or_none(tensor, None)
            lines += ["    " * depth + line for depth, line in enumerate([*heads, f"{variable}.append({item})"])]
        return lines

    def _tensor_or_none(self, tensor: TensorDescription, written: Expression | None) -> str:
        text = self._tensor(tensor, written)
        return f"{text} if {self._text(tensor.when)} else None" if tensor.when else text

    def _tensor(self, tensor: TensorDescription, written: Expression | None) -> str:
        arguments = [self._text(e) for e in (tensor.shape, tensor.dtype, tensor.device)]
        options = {"strides": tensor.strides, "memory_format": tensor.memory_format, "preserved": tensor.preserved}
        arguments += [f"{name}={self._text(e)}" for name, e in options.items() if e]
        text = f"{self._d}.tensor({', '.join(arguments)})"
        if written:
            is_out = any(a.schema_name == written.text for a in self._f.func.out)
            return f"{self._d}.written({self._text(written)}, {text}, is_resized={is_out})"
        return text

    def _text(self, e: Expression) -> str:
        operation, d = e.operation, self._d
        if operation == "constant":
            return self._constant(e)
        if operation == "argument":
            return self._names.argument(e.text)
        if operation == "variable":
            return self._names.variable(e.text)
        if operation in _INFIX:
            left, right = (f"({self._text(o)})" if o.operation in _INFIX else self._text(o) for o in e.operands)
            return f"{left} {operation} {right}"

        operands = [self._text(operand) for operand in e.operands]
        if operation == "given":
            return f"{d}.given({operands[0]}, {e.text!r})"
        if operation == "list":
            items = [t if o.type in (INT, SIZE) else f"*{t}" for o, t in zip(e.operands, operands, strict=True)]
            return f"[{', '.join(items)}]"
        if operation == "for":
            return f"[{operands[1]} for {self._names.variable(e.text)} in {operands[0]}]"
        if operation == ":=":
            return f"({self._names.variable(e.text)} := {operands[0]})"
        if operation in _FORMATS:
            return _FORMATS[operation].format(*operands, d=d)
        return f"{d}.{operation}({', '.join(operands)})"

    def _constant(self, e: Expression) -> str:
        if e.type == STR:
            return repr(e.text)
        if e.type in (DTYPE, MEMORY_FORMAT):
            return f"_torch.{e.text}"
        if e.type == DEVICE:
            return f'_torch.device("{e.text}")'
        return e.text
