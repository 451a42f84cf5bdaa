"""One shard of a backend's wrappers, and their registration."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.translate import options_of_out, translate
from torchgen_lib.emit import devices, dispatch, structured
from torchgen_lib.emit.text import (
    block,
    function,
    impl_lines,
    in_namespace,
    library_block,
    paragraphs,
    return_statement,
    tuple_parts,
)
from torchgen_lib.model.backend import BACKEND_KEYS, BackendKernel, CopiedForm
from torchgen_lib.model.dispatch import EXPLICIT_NON_FUNCTIONAL
from torchgen_lib.model.operator import ATEN, NativeFunction, cpp_namespace_of
from torchgen_lib.model.registration import Registration
from torchgen_lib.model.schema import Argument

HEADERS = ("ATen/DeviceGuard.h", "ATen/core/op_registration/adaption.h", "torch/library.h")
STRUCTURED_HEADERS = ("ATen/native/Resize.h", "array")
NAMED_TENSORS = "#if __has_include(<ATen/NamedTensorUtils.h>)\n#include <ATen/NamedTensorUtils.h>\n#endif"
COPY_OPERATORS = ("_copy_from", "_copy_from_and_resize")


def definitions(key: str, served: Sequence[BackendKernel | CopiedForm], entry_points: Sequence[str]) -> str:
    """With `entry_points`, registration waits for a call of the first, which calls the others."""
    kernels = [each for each in served if isinstance(each, BackendKernel)]
    copies = [each for each in served if isinstance(each, CopiedForm)]
    functions = [kernel.registration.function for kernel in kernels] + [copy.function for copy in copies]
    pointers = {f: f"&{_name(key, f)}" for f in functions if not f.manual_kernel_registration}
    guarded = {kernel.registration.function for kernel in kernels if _is_guarded(kernel)}
    wrappers = [
        _structured_support(key) if any(kernel.registration.group for kernel in kernels) else "",
        *(dispatch.wrapper(k.registration, BACKEND_KEYS[key] if _is_guarded(k) else None) for k in kernels),
        *(_copying_wrapper(copy, copy.functional in guarded) for copy in copies),
    ]
    static = "" if entry_points else library_block(ATEN, key, pointers)
    deferred = _entry_point(key, pointers, entry_points) if entry_points else ""
    return in_namespace(
        cpp_namespace_of(ATEN), paragraphs([in_namespace("", paragraphs([*wrappers, static])), deferred])
    )


def _structured_support(key: str) -> str:
    """Outputs come from the backend's own `empty`, as a composite kernel's do, even if ATen knows the key, as XPU."""
    alias = f"using {key}Backend = {EXPLICIT_NON_FUNCTIONAL}Backend;"
    return paragraphs([structured.support_code(EXPLICIT_NON_FUNCTIONAL), alias])


def _is_guarded(kernel: BackendKernel) -> bool:
    """The copy operators take tensors of two devices, though their entries in ATen ask for the check."""
    return kernel.guarded and kernel.registration.function.root_name not in COPY_OPERATORS


def _name(key: str, f: NativeFunction) -> str:
    return dispatch.wrapper_name(Registration(key, f))


def _entry_point(key: str, pointers: dict[NativeFunction, str], names: Sequence[str]) -> str:
    statements = [f"{name}();" for name in names[1:]]
    statements += [f"static auto m = MAKE_TORCH_LIBRARY_IMPL({ATEN}, {key});", *impl_lines(pointers)]
    declarations = "\n".join(f"TORCH_API void {name}();" for name in names)
    return f"{declarations}\n\n{function(f'void {names[0]}()', statements)}"


def _copying_wrapper(form: CopiedForm, checks_devices: bool) -> str:
    key, f, functional = form
    sig = dispatcher_signature(f)
    result = sig.local("result")
    options = options_of_out(f.func.out[0], functional) if f.func.out else None
    arguments = translate(sig, dispatcher_signature(functional), options)
    statements = devices.device_check(f, sig) if checks_devices else []
    statements.append(f"const auto {result} = {_name(key, functional)}({arguments});")
    for argument, value in zip(f.func.mutations, tuple_parts(result, len(functional.func.returns)), strict=True):
        statements += _copy(argument, value, argument in f.func.out, sig.local("i"))
    returned = [a.name for a in f.func.mutations[: len(f.func.returns)]]
    return function(sig.definition(_name(key, f)), statements + return_statement(returned))


def _copy(target: Argument, value: str, resizes: bool, index: str) -> list[str]:
    call = "at::_ops::_copy_from_and_resize::call({}, {});" if resizes else "at::_ops::_copy_from::call({}, {}, false);"
    name = target.name
    if target.type.is_optional:
        return block(f"if ({value}.has_value())", [call.format(f"*{value}", f"*{name}")])
    if not target.type.is_list:
        return [call.format(value, name)]
    return [
        f'TORCH_CHECK({name}.size() == {value}.size(), "Expected ", {value}.size(), " tensors in {name}");',
        *block(
            f"for (const auto {index} : c10::irange({name}.size()))",
            [call.format(f"{value}[{index}]", f"{name}[{index}]")],
        ),
    ]
