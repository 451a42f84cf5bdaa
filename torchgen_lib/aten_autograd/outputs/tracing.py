"""`TraceType.cpp`: the kernels that record calls for `torch.jit.trace`."""

from __future__ import annotations

from torchgen_lib.aten_autograd import exceptions as special
from torchgen_lib.aten_autograd.call import BuiltinCall
from torchgen_lib.aten_autograd.model import writes_results
from torchgen_lib.emit.autograd_call import kernel_name
from torchgen_lib.emit.text import block, function
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import SchemaKind

KEY = "Tracer"


def kernel(f: NativeFunction) -> str:
    call = BuiltinCall(f)
    redispatch = call.expression("kBelowTracer")
    if not _is_recorded(f):
        return function(call.head(kernel_name(f, KEY)), [f"return {redispatch};"])
    trace = call.local("trace")
    lines = [
        f"Trace {trace}({_symbols(f)});",
        *block(f"if ({trace})", _recording(f, trace)),
        f"{redispatch};" if writes_results(f) else f"auto {call.result} = {redispatch};",
        f"if ({trace}) {trace}.finish({', '.join(call.outputs)});",
    ]
    return function(call.head(kernel_name(f, KEY)), lines + call.return_statement())


def _is_recorded(f: NativeFunction) -> bool:
    return (
        any(r.type.is_tensor_like for r in f.func.returns)
        and not any(a.type.text == "Storage" for a in f.func.inputs)
        and f.root_name not in special.NOT_TRACED
    )


def _is_python_operator(f: NativeFunction) -> bool:
    return f.func.name.plain_name != f.root_name


def _symbols(f: NativeFunction) -> str:
    """The operator to record and, if it differs, the one for a trace that writes no tensor."""
    names = [f.func.name.name]
    if f.func.kind in (SchemaKind.inplace, SchemaKind.mutable) and not _is_python_operator(f):
        names.append(f.root_name)
    return ", ".join(f'"{f.namespace}::{special.TRACED_AS_FACTORY.get(name, name)}"' for name in names)


def _recording(f: NativeFunction, trace: str) -> list[str]:
    func = f.func
    lines = [f'{trace}.input("{a.name}", {a.name});' for a in func.inputs]
    if func.out:
        is_factory = f.category_override == "factory" or not func.tensors or f.root_name in special.ALWAYS_FACTORY
        lines += [f"{trace}.options_of({func.out[0].name});"] * is_factory
        lines += [f'{trace}.destination("{a.name}", {a.name});' for a in func.out]
    if not writes_results(f) or _is_python_operator(f):
        return [*lines, f"{trace}.start();"]
    lines += [f"{trace}.default_options();"] * (f.root_name in special.TRACED_AS_FACTORY)
    return [*lines, f'{trace}.start_writing("{func.kernel_name}", {func.out[0].name if func.out else "self"});']
