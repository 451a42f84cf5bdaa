"""Finds the formulas that compile without `ATen/Functions.h`, which takes most of their compile's time.

A plain formula has only its variables, numbers, operators, the methods of `Tensor` and the library's own operators.
Any doubt makes it not plain, which costs only time.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from torchgen_lib.library.autograd.formulas import Formula, written_formulas
from torchgen_lib.load.reserved import CPP_KEYWORDS
from torchgen_lib.model.derivative import DifferentiabilityInfo
from torchgen_lib.model.formula import Name, names_in
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.support.cpp_lexer import blanked

# `ATen/core/Tensor.h` defines the C++ types of these, and only declares those of some others.
_PLAIN_TYPES = re.compile(r"(Tensor|int|SymInt)(\[\d*\])?\??|(Scalar|ScalarType|float|bool|str)\??")
_PLAIN_NAMES = frozenset(("int64_t", "size_t", *CPP_KEYWORDS))
# These take or return a class that `ATen/core/Tensor.h` only declares.
_METHODS_THAT_NEED_MORE = re.compile(r"\.\s*(index|index_put_?|grad_fn|quantizer)\b|->")
_FORM_SUFFIX = re.compile(r"(_symint)?(_outf?|_)?$")


def is_plain_to_call(f: NativeFunction) -> bool:
    """False if the operator takes a list of tensors: `ATen/core/Tensor.h` only declares some classes of such lists."""
    return not any(a.type.holds_tensors and "[" in a.type.text for a in f.func.arguments)


def has_plain_formulas(info: DifferentiabilityInfo, plain_to_call: Mapping[str, bool]) -> bool:
    """True if all the entry's formulas are plain. `plain_to_call` has the library's C++ functions, by name."""
    for formula in written_formulas(info):
        if _METHODS_THAT_NEED_MORE.search(blanked(formula.text)):
            return False
        if any(variable.type and not _PLAIN_TYPES.fullmatch(variable.type.text) for variable in formula.variables):
            return False
        for name in _functions_and_types(formula):
            is_own = plain_to_call.get(name.text) and name.path.strip(":") in ("", info.function.namespace)
            if not is_own:
                return False
    return True


def rival_headers(infos: Iterable[DifferentiabilityInfo]) -> list[str]:
    """Returns the headers that ATen would have for its own operators of the names that plain formulas call.

    C++ looks for such a name in ATen too, unless the formula puts a namespace before it.
    """
    headers = set()
    for info in infos:
        for formula in written_formulas(info):
            for name in _functions_and_types(formula):
                if not name.path:
                    headers.add(f"ATen/ops/{_FORM_SUFFIX.sub('', name.text, count=1)}.h")
    return sorted(headers)


def _functions_and_types(formula: Formula) -> list[Name]:
    """Returns the formula's names that are neither its variables nor part of the language."""
    known = _PLAIN_NAMES | {variable.name for variable in formula.variables}
    return [name for name in names_in(formula.text) if name.path or name.text not in known]
