"""Lists of every operator, for C++ and for the tools that read them as text."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.types import STRING
from torchgen_lib.load.reserved import why_reserved
from torchgen_lib.model.dispatch import IMPLICIT, IMPLICIT_NESTED
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.versions import TorchVersion

# ATen's hand-written interned_strings.h has these already, and C++ allows each once.
_HAND_WRITTEN_OPERATORS = """\
    ATen Bool Complex ComplexImplicit Delete Float FloatImplicit Int IntImplicit ScalarImplicit __contains__
    __derive_index __getitem__ __is__ __isnot__ __not__ __range_length __round_to_zero_floordiv _ger _grad_sum_to_size
    _ncf_unsqueeze _set_item _size_if_not_equal _unwrap_optional adaptive_avg_pool2d_backward append as_tensor backward
    bin chr clear device dict divmod floordiv format get_autocast_dtype grad has_torch_function hash hex insert
    is_autocast_cpu_enabled is_autocast_enabled is_autocast_mps_enabled is_autocast_xla_enabled is_scripting keys len
    list manual_seed oct ord percentFormat pop save setdefault sorted str tensor wait warn"""
_HAND_WRITTEN_ATTRIBUTES = """\
    ReverseSubgraph Subgraph allow_stack_outputs allowzero axes beg broadcast cache_id df_input_captured_inputs
    df_input_captured_outputs df_input_vjps df_output_vjps direction ends f_real_outputs idx inplace input_as_shape
    is_zero keepdims kinds module name new_axis node_stack_idx num_none num_present output_layouts overload_name perm
    profiled_type scope seen_none slot split starts striding_inputs_desc striding_outputs_desc symbolic_shape_inputs
    transA transB types warn_id"""


def operator_symbols(functions: Sequence[NativeFunction]) -> str:
    names = {(f.namespace, name) for f in functions for name in (f.func.name.name, f.func.name.root)}
    left_out = set(_HAND_WRITTEN_OPERATORS.split())
    # The root of `__and__` or of `delete_` is a keyword.
    return _macro_body(item for item in names if item[1] not in left_out and not why_reserved(item[1]))


def argument_symbols(functions: Sequence[NativeFunction]) -> str:
    names = {a.name for f in functions for a in f.func.arguments}
    return _macro_body(("attr", name) for name in names.difference(_HAND_WRITTEN_ATTRIBUTES.split()))


def _macro_body(symbols: Iterable[tuple[str, str]]) -> str:
    return " \\\n".join([f"_({namespace}, {name})" for namespace, name in sorted(symbols)])


def name_pairs(functions: Iterable[NativeFunction]) -> list[str]:
    return [f'{{"{f.namespace}::{f.func.name.name}", "{f.func.name.overload_name}"}},' for f in functions]


def registration_declarations(functions: Iterable[NativeFunction], version: TorchVersion) -> list[str]:
    """What a backend can register. `dispatch` says whether backends differ, `default` whether one kernel serves all."""
    lines = []
    for f in functions:
        declaration = dispatcher_signature(f).definition(f.func.kernel_name).replace(STRING, version.string_type)
        dispatch = not (f.decomposes and {IMPLICIT, IMPLICIT_NESTED}.issuperset(f.dispatch_keys))
        default = f.has_fallback or f.structured_delegate is not None
        schema = json.dumps(f"{f.namespace}::{f.func}")
        lines.append(f'{declaration}; // {{"schema": {schema}, "dispatch": "{dispatch}", "default": "{default}"}}')
    return lines
