"""How each kind of header fills its template."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from torchgen_lib.aten import listings
from torchgen_lib.cpp.names import direct_namespace
from torchgen_lib.emit import aot_stubs, api, dispatch, kernels, operators, vmap
from torchgen_lib.emit.functionalize import view_meta
from torchgen_lib.emit.task import API, DIRECT_API, KERNELS, TYPES, Output, Task
from torchgen_lib.emit.text import Env, in_namespace, include_lines
from torchgen_lib.model.versions import TorchVersion
from torchgen_lib.support.own_templates import shared_code


def _filling(placeholder: str, emit: Callable[[Sequence[Any]], object]) -> Callable[[Task, TorchVersion], Env]:
    return lambda task, _: {placeholder: emit(task.items)}


def _function(task: Task, _: TorchVersion) -> Env:
    return {
        "static_dispatch_ops_headers": "",
        "operator_includes": include_lines(task.includes),
        "function_definitions": api.functions(task.items),
    }


def _native(task: Task, version: TorchVersion) -> Env:
    return {
        "extra_includes": include_lines(task.includes),
        "native_function_declarations": kernels.declarations(task.items, version, with_defaults=True),
    }


def _direct(task: Task, version: TorchVersion) -> Env:
    return {
        "dispatch_namespace": direct_namespace(task.label),
        "dispatch_namespaced_declarations": dispatch.direct_declarations(task.label, task.items, version),
    }


def _umbrella(name: str, emit: Callable[[Sequence[Any], TorchVersion], str], reads: frozenset[str]) -> Output:
    """It includes each operator's header, or has the declarations itself."""

    def env(task: Task, version: TorchVersion) -> Env:
        return {f"{name}_includes": include_lines(task.includes), f"{name}_declarations": emit(task.items, version)}

    return Output(f"{name}.h", env, reads)


def _meta_umbrella(task: Task, _: TorchVersion) -> Env:
    """ATen's umbrella names a header for every operator, though only structured operators have one."""
    existing = set(task.includes)
    lines = [
        line if header in existing else f"#if __has_include(<{header}>)\n{line}\n#endif"
        for header, line in zip(task.items, include_lines(task.items), strict=True)
    ]
    return {"NativeMetaFunctions_includes": lines, "NativeMetaFunctions_declarations": ""}


def _direct_umbrella(task: Task, _: TorchVersion) -> Env:
    return {"dispatch_key": task.label, "inline_headers": include_lines(task.includes)}


def _direct_umbrella_body(task: Task, version: TorchVersion) -> Env:
    namespace = direct_namespace(task.label)
    declarations = "\n".join(dispatch.direct_declarations(task.label, task.items, version))
    return {
        "dispatch_namespace": namespace,
        "DispatchKeyFunctions_inl_includes": include_lines(task.includes),
        "dispatch_namespaced_declarations": (
            declarations and in_namespace(f"{task.items[0].cpp_namespace}::{namespace}", declarations)
        ),
    }


def _tensor_body(task: Task, _: TorchVersion) -> Env:
    return {
        "tensor_method_declarations": api.method_declarations(task.items),
        "tensor_method_definitions": api.method_definitions(task.items),
    }


def _interned_strings(task: Task, _: TorchVersion) -> Env:
    return {
        "aten_symbols": listings.operator_symbols(task.items),
        "attr_symbols": listings.argument_symbols(task.items),
    }


def _registration_declarations(task: Task, version: TorchVersion) -> Env:
    return {"registration_declarations": listings.registration_declarations(task.items, version)}


def _vmap_plumbing(task: Task, _: TorchVersion) -> Env:
    return {"batching_scope": shared_code("batching_scope"), "plumbing": vmap.plumbing(task.items)}


def _view_meta_classes(task: Task, version: TorchVersion) -> Env:
    return {"view_meta_declarations": view_meta.declarations(task.items, version)}


# Outputs that make one file, by that file's name.
_SINGLE = (
    _umbrella("Operators", lambda items, _: operators.declarations(items), TYPES),
    _umbrella("MethodOperators", lambda items, _: operators.declarations(items), TYPES),
    _umbrella("Functions", lambda items, _: api.functions(items), API),
    _umbrella("NativeFunctions", lambda items, v: kernels.declarations(items, v, with_defaults=True), KERNELS),
    _umbrella("NativeMetaFunctions", lambda items, _: kernels.meta_classes(items), KERNELS),
    Output("TensorBody.h", _tensor_body, API),
    Output("enum_tag.h", _filling("enum_of_valid_tags", ",\n".join)),
    Output("aten_interned_strings.h", _interned_strings),
    Output("RedispatchFunctions.h", _filling("function_redispatch_definitions", api.redispatch_functions), API),
    Output("RegistrationDeclarations.h", _registration_declarations, TYPES | {"dispatch_keys"}),
    Output("aten/VmapGeneratedPlumbing.h", _vmap_plumbing, TYPES, own_template=True),
    Output("FunctionalInverses.h", _filling("view_inverse_declarations", view_meta.inverse_declarations), TYPES),
    Output("ViewMetaClasses.h", _view_meta_classes, TYPES),
    Output("NativeAotStubs.h", _filling("native_aot_stub_declarations", aot_stubs.declarations), KERNELS),
)
HEADER_OUTPUTS = {
    **{output.template.removeprefix("aten/"): output for output in _SINGLE},
    "operator": Output("Operator.h", _filling("declarations", operators.declarations), TYPES),
    "function": Output("Function.h", _function, API),
    "meta": Output("NativeMetaFunction.h", _filling("meta_function_declarations", kernels.meta_classes), KERNELS),
    "native": Output("NativeFunction.h", _native, KERNELS),
    "direct": Output("DispatchKeyFunction.h", _direct, DIRECT_API),
    "meta umbrella": Output("NativeMetaFunctions.h", _meta_umbrella),
    "direct umbrella": Output("DispatchKeyFunctions.h", _direct_umbrella),
    "direct umbrella body": Output("DispatchKeyFunctions_inl.h", _direct_umbrella_body, DIRECT_API),
}
