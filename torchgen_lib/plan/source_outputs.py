"""How each kind of source fills its template."""

from __future__ import annotations

from torchgen_lib.emit import backend_select, composites, dispatch, kernels, operators, schemas
from torchgen_lib.emit.text import Env, include_lines
from torchgen_lib.emit.ufunc import cpu, cuda
from torchgen_lib.plan.task import KERNELS, TYPES, Output, Task

_UFUNC = KERNELS | {"ufunc_inner_loop"}


def _registrations(task: Task) -> Env:
    return {
        "extra_cuda_headers": "",
        "external_backend_headers": "",
        "dispatch_headers": "",
        "ops_headers": include_lines(task.includes),
        "dispatch_helpers": dispatch.support_code(task.label, task.items),
        "dispatch_definitions": dispatch.definitions(task.label, task.items),
    }


def _operators(task: Task) -> Env:
    return {
        "operator_headers": include_lines(task.includes),
        "static_dispatch_extra_headers": "",
        "definitions": operators.definitions(task.items),
    }


def _before_semicolon(statements: list[str]) -> str:
    """For the templates that put a `;` of their own after the placeholder."""
    return "\n".join(statements).removesuffix(";")


def _schemas(task: Task) -> Env:
    return {"aten_schema_registrations": _before_semicolon(schemas.definitions(task.items)), "schema_registrations": ""}


def _schema_fragment(task: Task) -> Env:
    return {"namespace": task.label, "definitions": schemas.definitions(task.items)}


def _backend_select(task: Task) -> Env:
    return {
        "ops_headers": include_lines(task.includes),
        "backend_select_method_definitions": backend_select.definitions(task.items),
        "backend_select_function_registrations": _before_semicolon(backend_select.registrations(task.items)),
    }


def _composites(task: Task) -> Env:
    derived = [kernel for kernel in task.items if kernel.function.generated]
    return {
        "ops_headers": include_lines(task.includes),
        "CompositeViewCopyKernel_Definitions": composites.definitions(
            k for k in task.items if not k.function.generated
        ),
        "GeneratedCompositeFunctional_Definitions": composites.definitions(
            k for k in derived if not k.function.func.out
        ),
        "GeneratedCompositeOut_Definitions": composites.definitions(k for k in derived if k.function.func.out),
    }


def _ufunc_classes(task: Task) -> Env:
    """A ufunc's sources include no generated header, so no other operator's edit recompiles them."""
    key, _, kernel, group = task.items[0]
    return {
        "name": task.label,
        "meta_declaration": kernels.meta_class_declaration(group),
        "native_declaration": kernels.kernel_class_declaration(key, kernel, group),
    }


def _ufunc_cpu(task: Task) -> Env:
    _, _, kernel, group = task.items[0]
    return {**_ufunc_classes(task), "native_definitions": cpu.entry_point(group, kernel)}


def _ufunc_cpu_loops(task: Task) -> Env:
    return {"name": task.label, "native_definitions": cpu.loops(task.items[0].group)}


def _ufunc_cuda(task: Task) -> Env:
    _, _, kernel, group = task.items[0]
    definitions = cuda.kernels(group, kernel)
    return {**_ufunc_classes(task), "cuda_headers": include_lines(task.includes), "native_definitions": definitions}


def _no_values(task: Task) -> Env:
    return {}


SOURCE_OUTPUTS = {
    "registrations": Output("RegisterDispatchKey.cpp", _registrations, KERNELS | {"device_check", "device_guard"}),
    "operators": Output("Operators.cpp", _operators, TYPES),
    "schemas": Output("RegisterSchema.cpp", _schemas, frozenset(("tags",))),
    "schema fragment": Output("RegisterSchemaFragment.cpp", _schema_fragment, frozenset(("tags",)), own_template=True),
    "backend select": Output("RegisterBackendSelect.cpp", _backend_select, TYPES),
    "composites": Output("CompositeViewCopyKernels.cpp", _composites, TYPES | {"generated"}),
    "ufunc CPU": Output("UfuncCPU.cpp", _ufunc_cpu, KERNELS),
    "ufunc CPU loops": Output("UfuncCPUKernel.cpp", _ufunc_cpu_loops, _UFUNC),
    "ufunc CUDA": Output("UfuncCUDA.cu", _ufunc_cuda, _UFUNC),
    "Functions.cpp": Output("Functions.cpp", _no_values),
    "TensorMethods.cpp": Output("TensorMethods.cpp", _no_values),
}
