"""The parts of a stable library's Python module: the choice of the glue, and what stands in where there is none.

The templates are in `templates/library/stable/`. This file writes the calls that apply them to each operator.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from torchgen_lib.emit.autograd_call import VERSION_KEY
from torchgen_lib.library.autocast import AutocastKernel, cast_arguments
from torchgen_lib.library.backend_choice import key_without_a_device
from torchgen_lib.library.model import draws_random_numbers, is_only_an_effect
from torchgen_lib.library.shapes.model import DescribedShape, PointwiseShape, ShapeKernel
from torchgen_lib.library.stable.abi import minor_version
from torchgen_lib.library.stable.glue import calls_a_guarded_kernel, takes_tensor_lists
from torchgen_lib.model.derivative import AutogradKernel
from torchgen_lib.model.functionalization import MutationKernel
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.registration import DerivedKernel
from torchgen_lib.model.types import TENSOR
from torchgen_lib.support.own_templates import own_template


class StableModule(NamedTuple):
    """What the module must know of a library for the stable ABI. The kernels are those that the glue has in C++."""

    stable_abi: str
    schemas: Sequence[NativeFunction]
    """The operators, in the order and with the tags with which their schemas are registered."""
    autograd: Sequence[AutogradKernel]
    derived: Sequence[DerivedKernel]
    shapes: Sequence[ShapeKernel]
    functionalized: Sequence[MutationKernel]
    autocast: Sequence[AutocastKernel]


def before_loading(module: StableModule) -> str:
    """Returns the part that refuses a torch which is too old."""
    oldest = minor_version(module.stable_abi)
    return own_template("library/stable/version.py.in").substitute(oldest=repr(oldest), stable_abi=module.stable_abi)


def after_loading(module: StableModule) -> str:
    """Returns the part that gives the schemas their tags, and loads the glue."""
    schemas = []
    for f in module.schemas:
        # TorchScript would drop the calls of an operator that returns and writes nothing.
        analysis = "CONSERVATIVE" if is_only_an_effect(f) and not f.func.has_annotations else ""
        schemas.append(f"({f.func.text!r}, {list(f.tags)!r}, {analysis!r}),")
    return own_template("library/stable/glue.py.in").substitute(schemas=schemas)


def without_glue(module: StableModule) -> str:
    """Returns the part that registers kernels from Python, if no glue was found."""
    calls = [
        *_derivative_calls(module.autograd),
        *_backend_calls(module.schemas),
        *_autocast_calls(module),
        *map(_derived_call, module.derived),
        *map(_shape_call, module.shapes),
    ]
    for f in filter(draws_random_numbers, module.schemas):
        calls.append(f'register("{f.qualified_name}", "FuncTorchVmapMode", refuse_vmap)')
    for f, functional in module.functionalized:
        if f is not functional:
            calls.append(f'register("{f.qualified_name}", "Functionalize", by_functional, {_form(f, functional)})')
    topics = ("derivatives", "autocast", "forms", "shapes")
    kernels = "\n".join(own_template(f"library/stable/{topic}.py.in").pattern for topic in topics)
    return own_template("library/stable/without_glue.py.in").substitute(kernels=kernels.rstrip(), calls=calls)


def _derivative_calls(kernels: Sequence[AutogradKernel]) -> Iterator[str]:
    """Yields one call for all of an operator's kernels on the autograd keys, and one for its version counters."""
    differentiable: dict[NativeFunction, set[str]] = {}
    for kernel in kernels:
        if kernel.info.key != VERSION_KEY:
            differentiable.setdefault(kernel.function, set()).update(_differentiable_inputs(kernel))
    for f, inputs in differentiable.items():
        written = [a.schema_name for a in f.func.mutations]
        yield f'register("{f.qualified_name}", "Autograd", refuse_derivatives, {sorted(inputs)}, {written})'
        if written:
            yield f'register("{f.qualified_name}", "ADInplaceOrView", count_writes, {written})'


def _differentiable_inputs(kernel: AutogradKernel) -> list[str]:
    """Returns the names of the arguments on whose derivatives those of the operator's outputs depend."""
    f, info = kernel
    if not info.outputs:
        return []
    # The entry may be another form's, which has the same inputs under its own names.
    pairs = zip(f.func.tensor_holders, info.function.func.tensor_holders, strict=True)
    return [own.schema_name for own, its in pairs if its.name in info.inputs] + [a.schema_name for a in f.func.out]


def _backend_calls(functions: Sequence[NativeFunction]) -> Iterator[str]:
    """Yields a call for each operator that may be called with no tensor to dispatch on, or has lists to copy."""
    for f in functions:
        may_lack_tensors = all(a.type != TENSOR for a in f.func.arguments)
        if calls_a_guarded_kernel(f) and (may_lack_tensors or takes_tensor_lists(f)):
            device = f.func.device_argument
            arguments = f"{device.schema_name if device else None!r}, {key_without_a_device(f)!r}"
            yield f'register("{f.qualified_name}", "BackendSelect", choose_backend, {arguments})'


def _autocast_calls(module: StableModule) -> Iterator[str]:
    """Yields a call for each operator that casts its inputs, or around whose kernel autocast must be turned off."""
    kernels = {kernel.function.qualified_name: kernel for kernel in module.autocast}
    for f in module.schemas:
        name = f.qualified_name
        if name in kernels:
            arguments = [f'"{name}"', *_autocast_options(kernels[name])]
            yield f"register_autocast({', '.join(arguments)})"
        elif calls_a_guarded_kernel(f):
            yield f'register_autocast("{name}")'


def _autocast_options(kernel: AutocastKernel) -> list[str]:
    f, source = kernel
    policy = source.autocast
    if policy is None:
        return []
    options = [repr(policy.inputs), f"cast={[a.schema_name for a in cast_arguments(source.func, policy)]}"]
    if policy.inputs == "promote":
        options.append(f"widest={[a.schema_name for a in source.func.tensors if a.schema_name not in policy.keep]}")
    if policy.results_like:
        # A derived functional form returns the new values of the written arguments last, and those keep their dtypes.
        results = f.func.returns if f is source else source.func.new_results
        positions = [position for position, result in enumerate(results) if not result.annotation]
        options += [f"like={policy.results_like!r}", f"results={positions}"]
    return options


def _derived_call(kernel: DerivedKernel) -> str:
    f, target = kernel.function, kernel.target
    head = f'register("{f.qualified_name}", "{f.dispatch_keys[0]}"'
    if f.func.mutations:
        return f"{head}, by_functional, {_form(f, target)})"
    return f"{head}, by_writing_copies, {_form(target, target)})"


def _shape_call(kernel: ShapeKernel) -> str:
    f = kernel.function
    head = f'register("{f.qualified_name}", "Meta"'
    if isinstance(kernel, DescribedShape):
        return f"{head}, described_shapes)"
    if isinstance(kernel, PointwiseShape):
        return f"{head}, sampled_shapes, {'CPU' in f.dispatch_keys})"
    if kernel.functional:
        return f"{head}, by_functional, {_form(f, kernel.functional, casts=kernel.casts)})"
    return f"{head}, unchanged_shapes, {_form(f, f)})"


def _form(writing: NativeFunction, called: NativeFunction, *, casts: bool = False) -> str:
    """Returns the Python that says how a form that writes its arguments is related to the functional form."""
    func = writing.func
    returned = [None if r in func.new_results else func.returned_argument(r).schema_name for r in func.returns]
    arguments = [f'"{called.qualified_name}"', f"written={[a.schema_name for a in func.mutations]}", f"{returned=}"]
    if func.out:
        arguments.append(f"out={[a.schema_name for a in func.out]}")
        if called.func.tensor_options and not func.tensor_options:
            arguments.append("takes_options=True")
    if casts:
        arguments.append("casts=True")
    return f"Form({', '.join(arguments)})"
