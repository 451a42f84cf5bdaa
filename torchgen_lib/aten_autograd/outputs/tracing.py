"""`TraceType_<i>.cpp`: the kernels that record calls for `torch.jit.trace`.

They use the class `Trace` of `templates/aten_autograd/tracing.inc`. A trace can be told to write no tensor
(`force_outplace`), and then records a functional operator in place of each in-place or out= form.
"""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.aten_autograd.call import call_of
from torchgen_lib.aten_autograd.exceptions import ALWAYS_FACTORY, TRACED_AS_FACTORY
from torchgen_lib.aten_autograd.helper_code import after_helpers
from torchgen_lib.aten_autograd.model import is_traced, writes_results
from torchgen_lib.emit.autograd_call import kernel_name
from torchgen_lib.emit.output import Placeholders, Task, fills_template
from torchgen_lib.emit.text import function, impl_lines, include_lines
from torchgen_lib.emit.writer import Writer
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import SchemaKind

_KEY = "Tracer"


@fills_template("TraceType.cpp")
def tracing_source(task: Task[Sequence[NativeFunction]]) -> Placeholders:
    """Defines and registers the Tracer kernel of each operator in one shard."""
    kernels = {f: f"&TraceType::{kernel_name(f, _KEY)}" for f in task.content}
    return {
        "trace_method_definitions": after_helpers("tracing.inc", [_kernel(f) for f in task.content]),
        "trace_wrapper_registrations": impl_lines(kernels),
        "ops_headers": include_lines(task.includes),
    }


def _kernel(f: NativeFunction) -> str:
    call = call_of(f)
    head = call.head(kernel_name(f, _KEY))
    redispatch = call.expression("kBelowTracer")
    if not is_traced(f):
        return function(head, [f"return {redispatch};"])
    trace = call.local("trace")
    out = Writer()
    out.line(f"Trace {trace}({_recorded_names(f)});")
    with out.block(f"if ({trace})"):
        _record_arguments(out, f, trace)
        _start_node(out, f, trace)
    if writes_results(f):
        out.line(f"{redispatch};")
    else:
        out.line(f"auto {call.result} = {redispatch};")
    out.line(f"if ({trace}) {trace}.finish({', '.join(call.outputs)});")
    return function(head, out.lines + call.return_statement())


def _is_python_operator(f: NativeFunction) -> bool:
    """True for a name such as `__iand__`. A trace records it as it is, even if it writes."""
    return f.func.name.plain_name != f.root_name


def _recorded_names(f: NativeFunction) -> str:
    """Returns the arguments of `Trace`: the operator's name, and then its functional form's name if that differs."""
    names = [f.func.name.name]
    if f.func.kind in (SchemaKind.inplace, SchemaKind.mutable) and not _is_python_operator(f):
        names.append(f.root_name)
    return ", ".join([f'"{f.namespace}::{TRACED_AS_FACTORY.get(name, name)}"' for name in names])


def _record_arguments(out: Writer, f: NativeFunction, trace: str) -> None:
    func = f.func
    for a in func.inputs:
        out.line(f'{trace}.input("{a.name}", {a.name});')
    if not func.out:
        return
    is_factory = f.category_override == "factory" or not func.tensors or f.root_name in ALWAYS_FACTORY
    if is_factory:
        out.line(f"{trace}.options_of({func.out[0].name});")
    for a in func.out:
        out.line(f'{trace}.destination("{a.name}", {a.name});')


def _start_node(out: Writer, f: NativeFunction, trace: str) -> None:
    """Writes code that adds the node to the trace, and pauses tracing while the operator runs."""
    if not writes_results(f) or _is_python_operator(f):
        out.line(f"{trace}.start();")
        return
    if f.root_name in TRACED_AS_FACTORY:
        out.line(f"{trace}.default_options();")
    written = f.func.out[0].name if f.func.out else "self"
    out.line(f'{trace}.start_writing("{f.func.kernel_name}", {written});')
