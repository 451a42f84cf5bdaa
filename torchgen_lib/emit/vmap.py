"""The plumbing that unwraps batched tensors for a batch rule, and wraps its results."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import count

from torchgen_lib.cpp.conventions import dispatcher_signature, has_batch_dim
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.cpp.signature import Signature
from torchgen_lib.emit.text import function, paragraphs, return_statement
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import SchemaKind


def has_plumbing(f: NativeFunction) -> bool:
    func = f.func
    if "Tensor" not in [a.type.base for a in func.arguments]:
        return False
    if not func.returns:
        return True
    if "inplace_view" in f.tags:
        return False
    if func.kind is SchemaKind.inplace:
        return func.mutations == func.positional[:1]
    return func.kind is SchemaKind.functional and "Tensor" in [r.type.base for r in func.returns]


def plumbing(functions: Iterable[NativeFunction]) -> str:
    return paragraphs(map(_plumbing, functions))


def plumbing_name(f: NativeFunction) -> str:
    return f"{f.func.name.identifier}_generated_plumbing"


def _plumbing(f: NativeFunction) -> str:
    sig = dispatcher_signature(f)
    scope = sig.local("scope")
    tensors = ", ".join([a.name for a in f.func.arguments if a.type.base == "Tensor"])
    statements = [
        f'const BatchingScope {scope}("{f.qualified_name}");',
        f"if (!{scope}.any_batched({tensors})) {{",
        f"  return {operator_struct(f)}::call({', '.join(sig.names)});",
        "}",
    ]
    arguments = []
    for argument in f.func.arguments:
        name = argument.name
        if has_batch_dim(argument):
            pair = f"{sig.local(name + '_value')}, {sig.local(name + '_bdim')}"
            statements.append(f"auto [{pair}] = {scope}.unwrap({name});")
            arguments.append(pair)
        else:
            arguments.append(name)
    statements += _call_and_return(f, sig, scope, f"batch_rule({', '.join(arguments)});")
    head = sig.definition(plumbing_name(f))
    return function(f"template <typename batch_rule_t, batch_rule_t batch_rule>\n{head}", statements)


def _call_and_return(f: NativeFunction, sig: Signature, scope: str, call: str) -> list[str]:
    if not f.func.returns or f.func.name.inplace:
        return [call, *return_statement(["self"] * len(f.func.returns))]
    results = sig.local("results")
    parts = (f"std::get<{i}>(std::move({results}))" for i in count())
    values = [
        f"{scope}.wrap({next(parts)}, {next(parts)})" if r.type.is_tensor_like else next(parts) for r in f.func.returns
    ]
    return [f"auto {results} = {call}", *return_statement(values)]
