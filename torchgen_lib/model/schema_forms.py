"""Works out which form of an operation a schema is, and what its results alias.

ATen's schemas follow conventions: a name that ends in `_` writes and returns `self`, and written keyword-only arguments
come last and are the results. A library's schema need not. If it does not, it is simply an operator that writes some
of its arguments, whatever its name.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from torchgen_lib.model.schema import Argument, FunctionSchema, Return
from torchgen_lib.model.types import ALIAS_LETTERS, TENSOR, WRITTEN_ALONE, Annotation, annotated, optional_of

ATEN_WRITTEN_TYPES = ("Tensor", "Tensor?", "Tensor[]")
"""The types of the arguments that an operator of ATen can write."""


def with_alias_letters(func: FunctionSchema) -> FunctionSchema:
    """Returns the schema with each argument's `Tensor!` turned into `Tensor(a!)`, as long as unused letters last."""
    if WRITTEN_ALONE not in [a.annotation for a in func.mutations]:
        return func
    used = func.alias_names
    unused = iter([letter for letter in ALIAS_LETTERS if letter not in used])
    return replace(
        func,
        positional=_take_letters(func.positional, unused),
        keyword_only=_take_letters(func.keyword_only, unused),
        out=_take_letters(func.out, unused),
    )


def _take_letters(arguments: Sequence[Argument], unused: Iterator[str]) -> tuple[Argument, ...]:
    lettered = []
    for argument in arguments:
        if argument.annotation == WRITTEN_ALONE and not argument.spelled_type and (letter := next(unused, None)):
            argument = argument._replace(annotation=Annotation((letter,), is_write=True))
        lettered.append(argument)
    return tuple(lettered)


def interpreted(func: FunctionSchema) -> FunctionSchema:
    """Returns the schema as the form that it really is. `func` has all its keyword arguments in `keyword_only`."""
    if func.name.inplace:
        if _is_inplace_form(func):
            return func
        func = replace(func, name=func.name._replace(inplace=False, root=func.name.name))

    out = tuple(a for a in func.keyword_only if a.is_write)
    if out and _is_out_form(func, out):
        return replace(func, keyword_only=func.keyword_only[: -len(out)], out=out)
    if not out and _returns_written_self(func):
        return func

    returns = tuple(_interpreted_result(result, func) for result in func.returns)
    return replace(func, returns=returns, is_conventional=not any(r.is_write for r in returns))


def _is_written_as_in_aten(argument: Argument) -> bool:
    return argument.is_write and argument.type.text in ATEN_WRITTEN_TYPES and not argument.spelled_type


def _returns_just(func: FunctionSchema, arguments: Sequence[Argument]) -> bool:
    """True if the results are these plain tensors, in their order."""
    if any(a.type != TENSOR or a.annotation == WRITTEN_ALONE for a in arguments):
        return False
    return [(r.type, r.annotation) for r in func.returns] == [(TENSOR, a.annotation) for a in arguments]


def _returns_written_self(func: FunctionSchema) -> bool:
    self_argument = func.self_argument
    if self_argument is None or not self_argument.is_write or not _returns_just(func, [self_argument]):
        return False
    # PyTorch can return a reference only to the first argument or to the last.
    first, last = func.arguments[0], func.arguments[-1]
    return self_argument is first or (self_argument is last and not first.is_write)


def _is_inplace_form(func: FunctionSchema) -> bool:
    self_argument = func.self_argument
    if self_argument is None or not _is_written_as_in_aten(self_argument):
        return False
    if func.tensor_options or any(a.is_write for a in func.keyword_only):
        return False
    if self_argument.type == TENSOR:
        return _returns_written_self(func)
    return not func.returns


def _is_out_form(func: FunctionSchema, out: tuple[Argument, ...]) -> bool:
    if func.tensor_options or func.keyword_only[-len(out) :] != out or not all(map(_is_written_as_in_aten, out)):
        return False
    if any(a.type != TENSOR for a in out):
        return not func.returns
    return _returns_just(func, out)


def _interpreted_result(result: Return, func: FunctionSchema) -> Return:
    """Returns the result with an annotation only if it aliases an argument, and a `!` only if it is that argument."""
    if result.annotation is None:
        return result
    aliased = func.aliased_by(result)
    annotation: Annotation | None = result.annotation
    if not aliased:
        annotation = None
    elif result.is_write and not _can_be_the_argument(result, aliased):
        annotation = result.annotation._replace(is_write=False)
    if annotation == result.annotation:
        return result
    spelling = result.spelled_type or annotated(result.type, result.annotation)
    return result._replace(annotation=annotation, spelled_type=spelling)


def _can_be_the_argument(result: Return, aliased: Sequence[Argument]) -> bool:
    if len(aliased) != 1 or not aliased[0].is_write:
        return False
    return aliased[0].type in (result.type, optional_of(result.type))
