"""Checks an entry's `autocast` against its schema."""

from __future__ import annotations

from collections.abc import Iterator

from torchgen_lib.library.autocast import cast_arguments
from torchgen_lib.load.entry import Entry
from torchgen_lib.load.yaml.node import Fault, key_of
from torchgen_lib.load.yaml.values import Word, as_word, as_words
from torchgen_lib.model.schema import FunctionSchema
from torchgen_lib.model.types import TENSOR
from torchgen_lib.support.diagnostics import did_you_mean


def autocast_faults(entry: Entry) -> Iterator[Fault]:
    """Yields a fault for each part of `autocast` that names no fitting argument, or would have no effect."""
    f = entry.function
    func = f.func
    if f.autocast is None:
        return
    if f.manual_kernel_registration:
        message = "`autocast` gives a kernel, but `manual_kernel_registration` says that you register every one"
        yield entry.fault("autocast", message, "remove one of the two")
    if not func.tensors and not func.out:
        message = f"'{entry.name}' takes no tensor by which the dispatcher could find its autocast kernel"
        yield entry.fault("autocast", message, "remove `autocast`")
    elif not cast_arguments(func, f.autocast):
        help = "remove `autocast`: an argument that is written, viewed or under `keep` is never cast"
        yield entry.fault("autocast", f"'{entry.name}' has no argument that `autocast` could cast", help)

    fields = entry.fields["autocast"].value
    if not isinstance(fields, dict):
        return
    if "keep" in fields:
        for word in as_words(fields["keep"]):
            yield from _faults_of_name(word, [a.schema_name for a in func.tensor_holders], "a tensor")
    if "results_like" in fields:
        tensors = [a.schema_name for a in func.arguments if a.type == TENSOR]
        yield from _faults_of_name(as_word(fields["results_like"]), tensors, "one required Tensor")
        if not _has_new_tensors(func):
            yield Fault(key_of(fields["results_like"]), f"'{entry.name}' returns no new tensor to cast", "remove it")


def _faults_of_name(word: Word, fitting: list[str], what: str) -> Iterator[Fault]:
    if word.text not in fitting:
        help = did_you_mean(word.text, fitting) or (f"expected one of: {', '.join(fitting)}" if fitting else None)
        yield word.fault(f"'{word.text}' is not an argument that is {what}", help)


def _has_new_tensors(func: FunctionSchema) -> bool:
    return any(result.type.holds_tensors and not result.annotation for result in func.returns)
