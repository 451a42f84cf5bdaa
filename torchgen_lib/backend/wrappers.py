"""Writes the functions that the dispatcher calls: one for each of a backend's kernels, and one for each copied form."""

from __future__ import annotations

from dataclasses import replace

from torchgen_lib.backend.model import BackendKernel, CopiedForm, is_autograd_key
from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.translate import options_of_out, translate
from torchgen_lib.emit import devices, dispatch
from torchgen_lib.emit.text import return_statement, tuple_parts
from torchgen_lib.emit.writer import Writer
from torchgen_lib.model.backend_keys import BACKEND_KEYS
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.registration import Registration
from torchgen_lib.model.schema import Argument

COPY_OPERATORS = ("_copy_from", "_copy_from_and_resize")
"""The operators with which a copied form writes its results."""


def wrapper_name(key: str, f: NativeFunction) -> str:
    return dispatch.wrapper_name(Registration(key, f))


def is_guarded(kernel: BackendKernel) -> bool:
    """True if the kernel's wrapper gets a device check and a device guard."""
    # The copy operators take tensors of two devices, though their entries in ATen ask for the check.
    return kernel.guarded and kernel.function.root_name not in COPY_OPERATORS


def kernel_wrapper(kernel: BackendKernel) -> str:
    """Returns the definition of a kernel's wrapper. `emit/dispatch.py` writes it, with its device check and guard."""
    registration = kernel.registration
    settings = kernel.wrapper_settings
    if settings:
        f = kernel.function
        device_check = settings.get("device_check", f.device_check)
        device_guard = settings.get("device_guard", f.device_guard)
        registration = registration._replace(function=replace(f, device_check=device_check, device_guard=device_guard))
    guarded_device = BACKEND_KEYS[kernel.key] if is_guarded(kernel) else None
    return dispatch.wrapper(registration, guarded_device)


def copying_wrapper(form: CopiedForm, *, checks_devices: bool) -> str:
    """Returns the definition of an in-place or out= form that calls the functional form and copies its results."""
    f = form.function
    sig = dispatcher_signature(f)
    written = f.func.mutations
    # These are the arguments of the functional form that are not passed on as they came.
    special_values: dict[str, str] = {}
    if f.func.out:
        special_values.update(options_of_out(f.func.out[0], form.functional) or {})

    out = Writer()
    with out.block(sig.definition(wrapper_name(form.key, f))):
        if checks_devices:
            out.extend(devices.device_check(f, sig))
        if is_autograd_key(form.key) and not f.func.out and written[0].type.text == "Tensor":
            # The kernel may save its input for the backward pass, and the copy would overwrite that.
            name = written[0].name
            clone = sig.local("input")
            out.line(f"const auto {clone} = c10::GradMode::is_enabled() ? {name}.clone() : {name};")
            special_values[name] = clone

        result = sig.local("result")
        arguments = translate(sig, dispatcher_signature(form.functional), special_values)
        out.line(f"const auto {result} = {wrapper_name(form.key, form.functional)}({arguments});")
        values = tuple_parts(result, len(form.functional.func.returns))
        for target, value in zip(written, values, strict=True):
            _copy_argument(out, form, target, value, index=sig.local("i"))
        returned = written[: len(f.func.returns)]
        out.extend(return_statement([argument.name for argument in returned]))
    return out.text()


def _copy_argument(out: Writer, form: CopiedForm, target: Argument, value: str, index: str) -> None:
    """Writes the copy of one result into `target`, which is a tensor, an optional tensor or a list of tensors."""
    name = target.name
    resizes = target in form.function.func.out
    if target.type.is_optional:
        with out.block(f"if ({value}.has_value())"):
            _copy_tensor(out, form.key, f"{name}.value()", f"{value}.value()", resizes)
    elif target.type.is_list:
        out.line(f'TORCH_CHECK({name}.size() == {value}.size(), "Expected ", {value}.size(), " tensors in {name}");')
        with out.block(f"for (const auto {index} : c10::irange({name}.size()))"):
            _copy_tensor(out, form.key, f"{name}[{index}]", f"{value}[{index}]", resizes)
    else:
        _copy_tensor(out, form.key, name, value, resizes)


def _copy_tensor(out: Writer, key: str, target: str, value: str, resizes: bool) -> None:
    if is_autograd_key(key):
        if resizes:
            with out.block(f"if ({target}.sizes() != {value}.sizes())"):
                out.line(f"at::_ops::_copy_from_and_resize::call({value}.detach(), {target});")
        # Only `copy_` passes the gradient on and bumps the version counter.
        out.line(f"{target}.copy_({value});")
    elif resizes:
        out.line(f"at::_ops::_copy_from_and_resize::call({value}, {target});")
    else:
        out.line(f"at::_ops::_copy_from::call({value}, {target}, false);")
