"""The "plumbing" around a vmap batch rule, as PyTorch calls it.

The plumbing is a function template. It splits each batched tensor into a plain tensor and its batch dimension, calls
the batch rule with those, and makes batched tensors of the rule's results.
"""

from __future__ import annotations

from collections.abc import Iterable

from torchgen_lib.cpp.conventions import dispatcher_signature, has_batch_dim
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.emit.text import paragraphs, return_statement
from torchgen_lib.emit.writer import Writer
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import SchemaKind


def has_plumbing(f: NativeFunction) -> bool:
    """True if plumbing can be generated for the operator."""
    func = f.func
    if not _tensor_names(f):
        return False
    if not func.returns:
        return True
    if "inplace_view" in f.tags:
        return False
    if func.kind is SchemaKind.inplace:
        # An in-place form must write its first argument and no other.
        return func.mutations == func.positional[:1]
    return func.kind is SchemaKind.functional and any(r.type.is_tensor_like for r in func.returns)


def plumbing(functions: Iterable[NativeFunction]) -> str:
    """Returns each operator's plumbing."""
    return paragraphs([_plumbing(f) for f in functions])


def plumbing_name(f: NativeFunction) -> str:
    """Returns the name of the operator's plumbing: `add_Tensor_generated_plumbing`."""
    return f"{f.func.name.identifier}_generated_plumbing"


def _tensor_names(f: NativeFunction) -> list[str]:
    return [a.name for a in f.func.arguments if a.type.is_tensor_like]


def _plumbing(f: NativeFunction) -> str:
    sig = dispatcher_signature(f)
    scope = sig.local("scope")
    out = Writer()
    out.line("template <typename batch_rule_t, batch_rule_t batch_rule>")
    with out.block(sig.definition(plumbing_name(f))):
        out.line(f'const BatchingScope {scope}("{f.qualified_name}");')
        with out.block(f"if (!{scope}.any_batched({', '.join(_tensor_names(f))}))"):
            out.line(f"return {operator_struct(f)}::call({', '.join(sig.names)});")

        rule_arguments = []
        for argument in f.func.arguments:
            name = argument.name
            if has_batch_dim(argument):
                value_and_dim = f"{sig.local(name + '_value')}, {sig.local(name + '_bdim')}"
                out.line(f"auto [{value_and_dim}] = {scope}.unwrap({name});")
                rule_arguments.append(value_and_dim)
            else:
                rule_arguments.append(name)

        call = f"batch_rule({', '.join(rule_arguments)});"
        if f.func.returns and f.func.returns_nothing:
            out.extend([call, "return {};"])
        elif not f.func.returns or f.func.name.inplace:
            out.line(call)
            out.extend(return_statement(["self" for _ in f.func.returns]))
        else:
            results = sig.local("results")
            out.line(f"auto {results} = {call}")
            out.extend(return_statement(_wrapped_results(f, scope, results)))
    return out.text()


def _wrapped_results(f: NativeFunction, scope: str, results: str) -> list[str]:
    """Returns an expression for each result. In the rule's tuple `results`, a batch dimension follows each tensor."""
    values = []
    position = 0
    for result in f.func.returns:
        value = f"std::get<{position}>(std::move({results}))"
        position += 1
        if result.type.is_tensor_like:
            batch_dim = f"std::get<{position}>(std::move({results}))"
            position += 1
            value = f"{scope}.wrap({value}, {batch_dim})"
        values.append(value)
    return values
