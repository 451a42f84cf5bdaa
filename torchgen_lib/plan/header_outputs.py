"""How each kind of header fills its template."""

from __future__ import annotations

from torchgen_lib.cpp.names import direct_namespace
from torchgen_lib.emit import api, dispatch, kernels, operators
from torchgen_lib.emit.text import Env, include_lines
from torchgen_lib.plan.task import API, DIRECT_API, KERNELS, TYPES, Output, Task


def _operator(task: Task) -> Env:
    return {"declarations": operators.declarations(task.items)}


def _function(task: Task) -> Env:
    return {
        "static_dispatch_ops_headers": "",
        "operator_includes": include_lines(task.includes),
        "function_definitions": api.functions(task.items),
    }


def _meta(task: Task) -> Env:
    return {"meta_function_declarations": kernels.meta_classes(task.items)}


def _native(task: Task) -> Env:
    return {
        "extra_includes": include_lines(task.includes),
        "native_function_declarations": kernels.declarations(task.items, with_defaults=True),
    }


def _direct(task: Task) -> Env:
    return {
        "dispatch_namespace": direct_namespace(task.label),
        "dispatch_namespaced_declarations": dispatch.direct_declarations(task.items),
    }


def _umbrella(task: Task) -> Env:
    return {f"{task.label}_includes": include_lines(task.includes), f"{task.label}_declarations": ""}


def _meta_umbrella(task: Task) -> Env:
    """ATen's umbrella names a header for every operator, though only structured operators have one."""
    lines = [
        line if header in task.includes else f"#if __has_include(<{header}>)\n{line}\n#endif"
        for header, line in zip(task.items, include_lines(task.items), strict=True)
    ]
    return {"NativeMetaFunctions_includes": lines, "NativeMetaFunctions_declarations": ""}


def _direct_umbrella(task: Task) -> Env:
    return {"dispatch_key": task.label, "inline_headers": include_lines(task.includes)}


def _direct_umbrella_body(task: Task) -> Env:
    return {
        "dispatch_namespace": direct_namespace(task.label),
        "DispatchKeyFunctions_inl_includes": include_lines(task.includes),
        "dispatch_namespaced_declarations": "",
    }


def _tensor_body(task: Task) -> Env:
    return {
        "tensor_method_declarations": api.method_declarations(task.items),
        "tensor_method_definitions": api.method_definitions(task.items),
    }


def _tag_enum(task: Task) -> Env:
    return {"enum_of_valid_tags": ",\n".join(task.items)}


HEADER_OUTPUTS = {
    "operator": Output("Operator.h", _operator, TYPES),
    "function": Output("Function.h", _function, API),
    "meta": Output("NativeMetaFunction.h", _meta, KERNELS),
    "native": Output("NativeFunction.h", _native, KERNELS),
    "direct": Output("DispatchKeyFunction.h", _direct, DIRECT_API),
    "Operators.h": Output("Operators.h", _umbrella),
    "MethodOperators.h": Output("MethodOperators.h", _umbrella),
    "Functions.h": Output("Functions.h", _umbrella),
    "NativeFunctions.h": Output("NativeFunctions.h", _umbrella),
    "NativeMetaFunctions.h": Output("NativeMetaFunctions.h", _meta_umbrella),
    "direct umbrella": Output("DispatchKeyFunctions.h", _direct_umbrella),
    "direct umbrella body": Output("DispatchKeyFunctions_inl.h", _direct_umbrella_body),
    "TensorBody.h": Output("TensorBody.h", _tensor_body, API),
    "enum_tag.h": Output("enum_tag.h", _tag_enum),
}
