"""Generates `core/aten_interned_strings.h`: TorchScript's symbol for each operator's name and argument's name."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from torchgen_lib.aten.layout import HEADERS_PART
from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.emit.output import AnyTask, Placeholders, Task, fills_template
from torchgen_lib.load.reserved import why_reserved
from torchgen_lib.model.operator import ATEN, NativeFunction

PARTS = (HEADERS_PART,)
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


def plan(index: OperatorIndex) -> Iterator[AnyTask]:
    yield Task("core/aten_interned_strings.h", header, index.functions)


@fills_template("aten_interned_strings.h")
def header(task: Task[Sequence[NativeFunction]]) -> Placeholders:
    operator_names: set[str] = set()
    argument_names: set[str] = set()
    for f in task.content:
        operator_names.update((f.func.name.name, f.func.name.root))
        argument_names.update([argument.name for argument in f.func.arguments])
    operator_names -= set(_HAND_WRITTEN_OPERATORS.split())
    argument_names -= set(_HAND_WRITTEN_ATTRIBUTES.split())
    # The root name of `__and__` or of `delete_` is a C++ keyword.
    operator_names = {name for name in operator_names if not why_reserved(name)}
    return {"aten_symbols": _macro_body(ATEN, operator_names), "attr_symbols": _macro_body("attr", argument_names)}


def _macro_body(namespace: str, names: Iterable[str]) -> str:
    return " \\\n".join([f"_({namespace}, {name})" for name in sorted(names)])
