"""The calls by which a formula reads only a tensor's metadata. A node saves the call's result instead of the tensor."""

from __future__ import annotations

import re
from typing import NamedTuple

_SIZES = "std::vector<c10::SymInt>"
_OPTIONAL_SIZES = "c10::OptionalArray<c10::SymInt>"


class MetadataAccessor(NamedTuple):
    """Says how the result of one method or function is saved."""

    suffix: str
    """The end of the member's name. It is public: Python shows `self_dim` as `grad_fn._saved_self_dim`."""
    type: str
    """The member's C++ type."""
    saved_value: str = ""
    """The C++ that the kernel saves, if it is not the call as the formula has it. `{0}` is the tensor."""
    read_back: str = "{0}"
    """The C++ that replaces the call in the formula. `{0}` is the member."""


# A method is listed with its `.` or `->`, and a function by its name.
ACCESSORS = {
    ".dim": MetadataAccessor("dim", "int64_t"),
    ".is_conj": MetadataAccessor("conjugate", "bool"),
    ".layout": MetadataAccessor("layout", "at::Layout"),
    ".numel": MetadataAccessor("numel", "int64_t"),
    ".options": MetadataAccessor("options", "at::TensorOptions"),
    ".scalar_type": MetadataAccessor("scalar_type", "at::ScalarType"),
    ".sym_blocksize": MetadataAccessor(
        "self_sym_blocksize_opt", _OPTIONAL_SIZES, "at::sparse_csr::getSymIntBlockSize({0})"
    ),
    ".sym_numel": MetadataAccessor("sym_numel", "c10::SymInt"),
    ".sym_size": MetadataAccessor("sym_argsize", "c10::SymInt"),
    ".sym_sizes": MetadataAccessor("sym_sizes", _SIZES, "{0}.sym_sizes().vec()"),
    ".sym_strides": MetadataAccessor("sym_strides", _SIZES, 'strides_or_error({0}, "{0}").vec()'),
    "->sym_sizes": MetadataAccessor("sym_sizes_opt", _OPTIONAL_SIZES, "sizes_if_given({0})"),
    "TensorGeometry": MetadataAccessor("geometry", "at::TensorGeometry"),
    "to_args_scalartypes": MetadataAccessor("args_scalartypes", "std::vector<at::ScalarType>"),
    "to_args_sizes": MetadataAccessor("args_sizes", "std::vector<std::vector<int64_t>>"),
    "to_args_sizes_symint": MetadataAccessor("args_sizes_symint", "std::vector<std::vector<c10::SymInt>>"),
    "zeros_like": MetadataAccessor("info", "torch::autograd::generated::TypeAndSize", "{0}", read_back="{0}.zeros()"),
}

# Matches what may be a call of an accessor. It searches plain text and not tokens, as PyTorch does, so a call with
# spaces or comments in it does not match. A node must have exactly the members that PyTorch's Python bindings expect.
POSSIBLE_ACCESS = re.compile(
    r"""(?<![\w.]) (?:
          (?P<object>\w+) (?P<method>(?:\.|->)\w+) \( (?P<index>-?\w*) \)  # self.sym_size(-1)
        | (?:at::)? (?P<function>\w+) \( (?P<argument>\w+) \)              # zeros_like(self)
    )""",
    re.VERBOSE,
)
