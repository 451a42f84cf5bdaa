"""How each kind of source fills its template."""

from __future__ import annotations

from torchgen_lib.aten import listings
from torchgen_lib.aten.outputs import declarations_yaml
from torchgen_lib.aten.outputs import ufunc_cpu as cpu
from torchgen_lib.emit import aot_stubs, backend_select, composites, dispatch, kernels, operators, schemas
from torchgen_lib.emit.functionalize import source as functionalize
from torchgen_lib.emit.functionalize import view_meta
from torchgen_lib.emit.task import API, KERNELS, TYPES, Output, Task
from torchgen_lib.emit.text import Env, include_lines, paragraphs
from torchgen_lib.emit.ufunc import cuda
from torchgen_lib.model.aot_stub import AotStub
from torchgen_lib.model.versions import TorchVersion

_ALL_KERNELS = "ATen/NativeFunctions.h"
_UFUNC = KERNELS | {"ufunc_inner_loop"}
_TAGS = frozenset(("tags",))
_DESCRIBED = API | {
    "abstract",
    "category_override",
    "device_guard",
    "dispatch_keys",
    "manual_kernel_registration",
    "python_module",
}


def _registrations(task: Task, version: TorchVersion) -> Env:
    """The items are registrations, and the stubs that their wrappers ask."""
    stubs = [item for item in task.items if isinstance(item, AotStub)]
    items = [item for item in task.items if not isinstance(item, AotStub)]
    declarations = ""
    # A source declares its own kernels, as `<op>_native.h` changes with every backend's. Without the macro,
    # ATen's own headers include all of those.
    if _ALL_KERNELS not in task.includes and (own := kernels.declarations(items, version, with_defaults=False)):
        declarations = f"#ifndef AT_PER_OPERATOR_HEADERS\n#include <{_ALL_KERNELS}>\n#else\n{own}\n#endif"
    return {
        "extra_cuda_headers": "",
        "external_backend_headers": "",
        "dispatch_headers": "",
        "ops_headers": include_lines(task.includes),
        "dispatch_helpers": dispatch.support_code(task.label, items),
        "dispatch_definitions": paragraphs([declarations, dispatch.definitions(task.label, items, stubs=stubs)]),
    }


def _operators(task: Task, _: TorchVersion) -> Env:
    # The template includes the first list only under AT_PER_OPERATOR_HEADERS.
    return {
        "operator_headers": include_lines(header for header in task.includes if header.endswith("_ops.h")),
        "static_dispatch_extra_headers": include_lines(h for h in task.includes if not h.endswith("_ops.h")),
        "definitions": operators.definitions(task.items),
    }


def _before_semicolon(statements: list[str]) -> str:
    """For the templates that put a `;` of their own after the placeholder."""
    return "\n".join(statements).removesuffix(";")


def _schemas(task: Task, _: TorchVersion) -> Env:
    return {"aten_schema_registrations": _before_semicolon(schemas.definitions(task.items)), "schema_registrations": ""}


def _schema_fragment(task: Task, _: TorchVersion) -> Env:
    return {"namespace": task.label, "definitions": schemas.definitions(task.items)}


def _backend_select(task: Task, _: TorchVersion) -> Env:
    return {
        "ops_headers": include_lines(task.includes),
        "backend_select_method_definitions": backend_select.definitions(task.items),
        "backend_select_function_registrations": _before_semicolon(backend_select.registrations(task.items)),
    }


def _composites(task: Task, _: TorchVersion) -> Env:
    copies = [kernel for kernel in task.items if not kernel.function.generated]
    outs = [kernel for kernel in task.items if kernel.function.func.out]
    functionals = [kernel for kernel in task.items if kernel.function.generated and not kernel.function.func.out]
    return {
        "ops_headers": include_lines(task.includes),
        "CompositeViewCopyKernel_Definitions": composites.definitions(copies),
        "GeneratedCompositeFunctional_Definitions": composites.definitions(functionals),
        "GeneratedCompositeOut_Definitions": composites.definitions(outs),
    }


def _functionalization(task: Task, version: TorchVersion) -> Env:
    includes = "\n".join(include_lines(task.includes))
    return {
        "ops_headers": paragraphs([includes, functionalize.native_declarations(task.items, version)]),
        "func_definitions": functionalize.definitions(task.items),
        "func_registrations": _before_semicolon(functionalize.registrations(task.items)),
    }


def _view_meta_classes(task: Task, version: TorchVersion) -> Env:
    return {
        "op_headers": include_lines(task.includes),
        "view_meta_implementations": view_meta.definitions(task.items, version),
    }


def _ufunc_classes(task: Task, version: TorchVersion) -> Env:
    """A ufunc's sources include no generated header, so no other operator's edit recompiles them."""
    registration = task.items[0]
    return {
        "name": task.label,
        "meta_declaration": kernels.meta_class_declaration(registration.group),
        "native_declaration": kernels.declaration(registration, version, with_defaults=False),
    }


def _ufunc_cpu(task: Task, version: TorchVersion) -> Env:
    definitions = cpu.entry_point(task.items[0].group, task.items[0].kernel)
    return {**_ufunc_classes(task, version), "native_definitions": definitions}


def _ufunc_cpu_loops(task: Task, _: TorchVersion) -> Env:
    return {"name": task.label, "native_definitions": cpu.loops(task.items[0].group)}


def _ufunc_cuda(task: Task, version: TorchVersion) -> Env:
    definitions = cuda.kernels(task.items[0].group, task.items[0].kernel)
    includes = include_lines(task.includes)
    return {**_ufunc_classes(task, version), "cuda_headers": includes, "native_definitions": definitions}


def _declarations(task: Task, version: TorchVersion) -> Env:
    return {"text": declarations_yaml.declarations(task.items, version)}


SOURCE_OUTPUTS = {
    "registrations": Output("RegisterDispatchKey.cpp", _registrations, KERNELS | {"device_check", "device_guard"}),
    "operators": Output("Operators.cpp", _operators, TYPES),
    "schemas": Output("RegisterSchema.cpp", _schemas, _TAGS),
    "schema fragment": Output("aten/RegisterSchemaFragment.cpp", _schema_fragment, _TAGS, own_template=True),
    "backend select": Output("RegisterBackendSelect.cpp", _backend_select, TYPES),
    "composites": Output("CompositeViewCopyKernels.cpp", _composites, TYPES | {"generated"}),
    "functionalization": Output("RegisterFunctionalization.cpp", _functionalization, TYPES),
    "ViewMetaClasses.cpp": Output("ViewMetaClasses.cpp", _view_meta_classes, TYPES),
    "ufunc CPU": Output("UfuncCPU.cpp", _ufunc_cpu, KERNELS),
    "ufunc CPU loops": Output("UfuncCPUKernel.cpp", _ufunc_cpu_loops, _UFUNC),
    "ufunc CUDA": Output("UfuncCUDA.cu", _ufunc_cuda, _UFUNC),
    "Functions.cpp": Output("Functions.cpp", lambda *_: {}),
    "TensorMethods.cpp": Output("TensorMethods.cpp", lambda *_: {}),
    "ATenOpList.cpp": Output("ATenOpList.cpp", lambda task, _: {"aten_ops": listings.name_pairs(task.items)}),
    "NativeAotStubs.cpp": Output(
        "NativeAotStubs.cpp", lambda task, _: {"native_aot_stub_definitions": aot_stubs.definitions(task.items)}
    ),
    "Declarations.yaml": Output("aten/Text.txt", _declarations, _DESCRIBED, own_template=True),
}
