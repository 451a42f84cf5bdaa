"""Reads the body of one C++ or CUDA function: the names in it, its kernel launches, and its calls of libraries."""

from __future__ import annotations

import re

from pyre_extensions import none_throws

from torchgen_lib.explain.cpp_file import Definition

# Matches a name that is not a member. The group `call` matches if a `(` follows, perhaps after template arguments.
# Those have a length limit here and below: a `<` may be a comparison, and the search for its `>` would read the whole
# body.
_NAME = re.compile(
    r"(?<![\w.:])(?<!->)(?:(?<!>)::)?(?P<name>(?:\w+::)*\w+)(?=(?P<call>\s*(?:<[^;(){}]{0,300}>\s*)?\()?)"
)
_TEMPLATE_ARGUMENTS = r"<(?:[^;(){}]|\([^;(){}]{0,300}\)){0,300}?>"
# `gpu_kernel`, `gpu_reduce_kernel` and their variants launch a loop over a TensorIterator.
_GPU_LOOP = r"(?:\w{1,100}_)?gpu_(?:reduce_)?kernel\w{0,100}"
# The pattern for each kind of note, by the words that start the note. The group that matches is the name to show.
_NOTES = {
    "launches": re.compile(rf"\b(\w+)\s*(?:{_TEMPLATE_ARGUMENTS}\s*)?<<<|\b({_GPU_LOOP})\s*[<(]"),
    "calls cuDNN:": re.compile(r"\b(cudnn(?!Get|Set|Create|Destroy)[A-Z]\w+(?<!_t))\s*\("),
    "calls cuBLAS:": re.compile(r"\b(cublas(?!Get|Set)[A-Z]\w+(?<!_t)|cuda::blas::[a-z]\w+)\s*[<(]"),
}
_NOTED_FUNCTION = re.compile(rf"\b(?:{_GPU_LOOP}|cuda::blas::\w+)$")
_OPERATOR_CALL = re.compile(r"\bat::(?P<operator>\w+?)(?:_symint)?(?:_outf?)?(?:_symint)?\s*\(")
_ONLY_RAISES = re.compile(
    r"\{\s*(?:(?:TORCH_CHECK\w*|TORCH_INTERNAL_ASSERT)\s*\(\s*false|AT_ERROR)[^;]*;\s*(?:return[^;]*;\s*)?"
)


def names_used(function: Definition) -> dict[str, bool]:
    """Returns each name in the body, with True if it is called. A stub or a functor may be passed on instead."""
    is_called: dict[str, bool] = {}
    for match in function.search(_NAME):
        if match["call"]:
            is_called[match["name"]] = True
        else:
            is_called.setdefault(match["name"], False)
    return is_called


def at_functions_called(function: Definition) -> list[str]:
    """Returns the name of each `at::` function that the body calls, without `_symint` or `_out`."""
    return [match["operator"] for match in function.search(_OPERATOR_CALL)]


def launches_and_library_calls(function: Definition) -> list[str]:
    """Returns a note for each kernel that the body launches, and each function of cuDNN or cuBLAS that it calls."""
    notes = []
    for words, pattern in _NOTES.items():
        first_offsets: dict[str, int] = {}
        for match in function.search(pattern):
            first_offsets.setdefault(match[none_throws(match.lastindex)], match.start())
        for name, offset in first_offsets.items():
            notes.append(f"{words} {name} at {function.file.code.place(offset)}")
    return notes


def gets_a_note(name: str) -> bool:
    """True if `launches_and_library_calls` already notes a call of this ATen function, so its body need not be read."""
    return _NOTED_FUNCTION.search(name) is not None


def only_raises(function: Definition) -> bool:
    """True if the body does nothing but raise an error, as where a library was left out of the build."""
    return _ONLY_RAISES.fullmatch(function.file.code.text, function.body.start, function.body.stop) is not None
