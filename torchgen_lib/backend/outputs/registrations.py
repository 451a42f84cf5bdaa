"""One shard of a backend's wrappers, and their registration."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from torchgen_lib.backend import composites
from torchgen_lib.backend.model import (
    BACKEND_KEYS,
    AutogradChoice,
    BackendKernel,
    CopiedForm,
    is_autograd_key,
    replaces_decomposition,
)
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
from torchgen_lib.model.dispatch import EXPLICIT_NON_FUNCTIONAL
from torchgen_lib.model.operator import ATEN, NativeFunction, cpp_namespace_of
from torchgen_lib.model.registration import Registration
from torchgen_lib.model.schema import Argument

HEADERS = ("ATen/DeviceGuard.h", "ATen/core/op_registration/adaption.h", "torch/library.h")
STRUCTURED_HEADERS = ("ATen/native/Resize.h", "array")
NAMED_TENSORS = "#if __has_include(<ATen/NamedTensorUtils.h>)\n#include <ATen/NamedTensorUtils.h>\n#endif"
COPY_OPERATORS = ("_copy_from", "_copy_from_and_resize")


def definitions(
    key: str,
    served: Sequence[BackendKernel | CopiedForm],
    choices: Sequence[AutogradChoice],
    entry_points: Sequence[str],
) -> str:
    """With `entry_points`, registration waits for a call of the first, which calls the others."""
    kernels = [each for each in served if isinstance(each, BackendKernel)]
    copies = [each for each in served if isinstance(each, CopiedForm)]
    functions = [kernel.registration.function for kernel in kernels] + [copy.function for copy in copies]
    pointers = {f: f"&{_name(key, f)}" for f in functions if not f.manual_kernel_registration}
    tracked = {f: composites.tracked(pointer) for f, pointer in pointers.items() if replaces_decomposition(key, f)}
    pointers.update(tracked)
    guarded = {kernel.registration.function for kernel in kernels if _is_guarded(kernel)}
    wrappers = [
        composites.support_code() if tracked else "",
        _structured_support(key) if any(kernel.registration.group for kernel in kernels) else "",
        *map(_wrapper, kernels),
        *(_copying_wrapper(copy, copy.functional in guarded) for copy in copies),
    ]
    static = deferred = ""
    if entry_points:
        deferred = _entry_point(key, pointers, choices, entry_points)
    else:
        static = paragraphs([library_block(ATEN, key, pointers), composites.static_registration(choices)])
    return in_namespace(
        cpp_namespace_of(ATEN), paragraphs([in_namespace("", paragraphs([*wrappers, static])), deferred])
    )


def _structured_support(key: str) -> str:
    """Outputs come from the backend's own `empty`, as a composite kernel's do, even if ATen knows the key, as XPU."""
    alias = f"using {key}Backend = {EXPLICIT_NON_FUNCTIONAL}Backend;"
    return paragraphs([structured.support_code(EXPLICIT_NON_FUNCTIONAL), alias])


def _wrapper(kernel: BackendKernel) -> str:
    registration = kernel.registration
    if settings := kernel.wrapper_settings:
        f = registration.function
        device_check = settings.get("device_check", f.device_check)
        f = replace(f, device_check=device_check, device_guard=settings.get("device_guard", f.device_guard))
        registration = registration._replace(function=f)
    return dispatch.wrapper(registration, BACKEND_KEYS[registration.key] if _is_guarded(kernel) else None)


def _is_guarded(kernel: BackendKernel) -> bool:
    """The copy operators take tensors of two devices, though their entries in ATen ask for the check."""
    return kernel.guarded and kernel.registration.function.root_name not in COPY_OPERATORS


def _name(key: str, f: NativeFunction) -> str:
    return dispatch.wrapper_name(Registration(key, f))


def _entry_point(
    key: str, pointers: dict[NativeFunction, str], choices: Sequence[AutogradChoice], names: Sequence[str]
) -> str:
    statements = [f"{name}();" for name in names[1:]]
    statements += composites.deferred_registration(choices)
    statements += [f"static auto m = MAKE_TORCH_LIBRARY_IMPL({ATEN}, {key});", *impl_lines(pointers)]
    declarations = "\n".join(f"TORCH_API void {name}();" for name in names)
    return f"{declarations}\n\n{function(f'void {names[0]}()', statements)}"


def _copying_wrapper(form: CopiedForm, checks_devices: bool) -> str:
    key, f, functional = form
    sig = dispatcher_signature(f)
    result = sig.local("result")
    options = options_of_out(f.func.out[0], functional) if f.func.out else None
    statements = devices.device_check(f, sig) if checks_devices else []
    values = dict(options or {})
    if is_autograd_key(key) and not f.func.out and f.func.mutations[0].type.text == "Tensor":
        # The kernel may save its input for the backward pass, and the copy overwrites that.
        name = f.func.mutations[0].name
        values[name] = sig.local("input")
        statements.append(f"const auto {values[name]} = c10::GradMode::is_enabled() ? {name}.clone() : {name};")
    arguments = translate(sig, dispatcher_signature(functional), values)
    statements.append(f"const auto {result} = {_name(key, functional)}({arguments});")
    for argument, value in zip(f.func.mutations, tuple_parts(result, len(functional.func.returns)), strict=True):
        statements += _copy(key, argument, value, argument in f.func.out, sig.local("i"))
    returned = [a.name for a in f.func.mutations[: len(f.func.returns)]]
    return function(sig.definition(_name(key, f)), statements + return_statement(returned))


def _copy(key: str, target: Argument, value: str, resizes: bool, index: str) -> list[str]:
    name = target.name
    if target.type.is_optional:
        return block(f"if ({value}.has_value())", _copy_tensor(key, f"{name}.value()", f"{value}.value()", resizes))
    if not target.type.is_list:
        return _copy_tensor(key, name, value, resizes)
    return [
        f'TORCH_CHECK({name}.size() == {value}.size(), "Expected ", {value}.size(), " tensors in {name}");',
        *block(
            f"for (const auto {index} : c10::irange({name}.size()))",
            _copy_tensor(key, f"{name}[{index}]", f"{value}[{index}]", resizes),
        ),
    ]


def _copy_tensor(key: str, target: str, value: str, resizes: bool) -> list[str]:
    if not is_autograd_key(key):
        if resizes:
            return [f"at::_ops::_copy_from_and_resize::call({value}, {target});"]
        return [f"at::_ops::_copy_from::call({value}, {target}, false);"]
    statements = []
    if resizes:
        resize = f"at::_ops::_copy_from_and_resize::call({value}.detach(), {target});"
        statements += block(f"if ({target}.sizes() != {value}.sizes())", [resize])
    # Only `copy_` passes the gradient on and counts the write.
    return [*statements, f"{target}.copy_({value});"]
