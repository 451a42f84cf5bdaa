"""Writes the kernel that records a call as an IR node, and the declaration of the shape function that it calls.

A backend's subclass may override any public method here; see `docs/lazy.md`.
"""

from __future__ import annotations

from dataclasses import dataclass

from torchgen_lib.backend.lazy.ir_schema import (
    DEFAULT_VALUE_CLASS,
    LazyArgument,
    LazyIrSchema,
    device_sources,
    if_present,
    operands_of,
)
from torchgen_lib.backend.lazy.model import meta_key
from torchgen_lib.cpp.conventions import api_overloads, backend_signature, dispatcher_signature
from torchgen_lib.cpp.literals import string_literal
from torchgen_lib.cpp.names import direct_namespace, operator_struct
from torchgen_lib.cpp.translate import translate
from torchgen_lib.emit.text import function, return_statement, schema_comment, tuple_parts
from torchgen_lib.model.operator import NativeFunction


@dataclass(frozen=True)
class GenLazyShapeInferenceDefinition:
    """Generates the declarations that the backend's header of shape functions must have."""

    def __call__(self, func: NativeFunction, schema: LazyIrSchema) -> list[str]:
        """Returns the declaration of the operator's shape function, or none if ATen can tell the shapes."""
        if meta_key(func):
            return []
        name = f"compute_shape_{_kernel_name(func, schema)}"
        parameters = backend_signature(func, schema.symint).plain
        return [f"TORCH_API std::vector<torch::lazy::Shape> {name}({parameters});"]


@dataclass(frozen=True)
class GenLazyNativeFuncDefinition:
    """Generates the kernels of the operators under `full_codegen`.

    Each method returns some statements of a kernel. The statements share the C++ variables `common_device`,
    `lazy_<argument>`, `shapes` and `node`. Each field whose default is a string is also a flag of `torchgen-lib lazy`.
    """

    class_method_name: str
    use_lazy_shape: bool = True
    gen_forced_fallback_code: bool = False
    tensor_class: str = "torch::lazy::LazyTensor"
    backend_namespace: str = "torch::lazy"
    get_tensorlist: str = "GetTensorList"
    get_tensor_or_wrap_number: str = "GetLtcTensorOrCreateForWrappedNumber"
    try_get_tensor: str = "TryGetLtcTensor"
    metrics_counter: str = 'TORCH_LAZY_FN_COUNTER("lazy::")'
    create_tensor: str = "LazyTensor::Create"
    create_from_first_tensor: bool = False
    create_aten_from_ltc_tensor: str = "torch::lazy::CreateAtenFromLtcTensor"
    tuple_aten_from_ltc_tensors: str = "torch::lazy::TupleAtenFromLtcTensors"
    lazy_value_class: str = DEFAULT_VALUE_CLASS
    lazy_tensor_ptr: str = "LazyTensorPtr"
    get_device_fn: str = "torch::lazy::GetBackendDevice"

    def __call__(self, func: NativeFunction, schema: LazyIrSchema) -> str:
        """Returns the whole definition of an operator's kernel."""
        statements = [
            *_lines_of(self.force_eager_fallback(func, schema)),
            *_lines_of(self.metrics(func, schema)),
            *_lines_of(self.get_device(func, schema)),
            *_lines_of(self.lazy_tensor_decls(func, schema)),
            *_lines_of(self.build_ir_node(func, schema)),
            *_lines_of(self.return_aten_tensor(func, schema)),
        ]
        name = f"{self.class_method_name}::{_kernel_name(func, schema)}"
        head = backend_signature(func, schema.symint).definition(name)
        return f"{schema_comment(func)}\n{function(head, statements)}"

    def force_eager_fallback(self, func: NativeFunction, schema: LazyIrSchema) -> str:
        """Returns the statement that runs the call eagerly if the backend asks for that."""
        if not self.gen_forced_fallback_code:
            return ""
        arguments = translate(backend_signature(func, schema.symint), dispatcher_signature(func))
        return f"""\
if (force_eager_fallback({schema.node_name}::ClassOpKind().op)) {{
  return at::native::call_fallback_fn_symint<&ltc_eager_fallback, {operator_struct(func)}>::call({arguments});
}}"""

    def metrics(self, func: NativeFunction, schema: LazyIrSchema) -> str:
        """Returns the statement that counts the call."""
        return f"{self.metrics_counter};"

    def get_device(self, func: NativeFunction, schema: LazyIrSchema) -> str:
        """Returns the statements that define `common_device`."""
        return f"""\
const auto common_device = {self.get_device_fn}({", ".join(device_sources(schema))});
TORCH_CHECK(common_device, "{func.qualified_name} got no lazy tensor");"""

    def lazy_tensor_decls(self, func: NativeFunction, schema: LazyIrSchema) -> str:
        """Returns the statements that turn each tensor and `Scalar` argument into a lazy one."""
        # A `SymInt` needs no variable: it is converted in the call of the node's constructor.
        operands = [operand for operand in operands_of(schema) if operand.type.base != "SymInt"]
        return "\n".join(self._operand_declaration(operand) for operand in operands)

    def shape_inference(self, func: NativeFunction, schema: LazyIrSchema) -> str:
        """Returns the statements that define `shapes`, which has the shape of each result."""
        arguments = ", ".join(argument.name for argument in schema.filtered_args())
        key = meta_key(func)
        if key:
            definition = _shapes_from_meta_tensors(func, schema, key)
        else:
            definition = f"auto shapes = torch::lazy::compute_shape_{_kernel_name(func, schema)}({arguments});"
        schema_text = string_literal(f"{func.namespace}::{func.func}")
        return f"""\
{definition}
TORCH_CHECK(shapes.size() == {len(schema.returns)}, "expected a shape for each result");
if (torch::lazy::symbolicShapeEnabled()) {{
  torch::lazy::applySymbolicShapesOnLT({schema_text}, {{{arguments}}}, shapes);
}}"""

    def build_ir_node(self, func: NativeFunction, schema: LazyIrSchema) -> str:
        """Returns the statements that define `node`. They reuse a cached node, or else infer shapes and make one."""
        inputs = schema.node_ctor_inputs
        make_node = []
        arguments = [inputs] if inputs else []
        if self.use_lazy_shape:
            make_node += _lines_of(self.shape_inference(func, schema))
            arguments.append("std::move(shapes)")
        make_node.append(f"node = torch::lazy::MakeNode<{schema.node_name}>({', '.join(arguments)});")
        make_node.append("torch::lazy::CacheNode(node);")
        return f"""\
torch::lazy::NodePtr node = torch::lazy::ReuseNode<{schema.node_name}>({inputs});
{function("if (!node)", make_node)}"""

    def return_aten_tensor(self, func: NativeFunction, schema: LazyIrSchema) -> str:
        """Returns the statements that return the node's results, in new tensors or in the written arguments."""
        values = [f"{self.lazy_value_class}(node, {index})" for index in range(len(schema.returns))]
        written = [argument.name for argument in func.func.mutations[: len(values)]]
        if written and func.func.returns[0].is_write:
            statements = []
            for name, value in zip(written, values, strict=True):
                statements.append(f"lazy_{name}->SetInPlaceIrValue({value});")
            return "\n".join(statements + return_statement(written))

        create = self._tensor_creator(func)
        tensors = [f"{create}({value}, *common_device)" for value in values]
        if len(tensors) == 1:
            return f"return {self.create_aten_from_ltc_tensor}({tensors[0]});"
        elements = "".join(f"\n    {tensor}," for tensor in tensors)
        return f"""\
const ::std::vector<{self.lazy_tensor_ptr}> lazy_tensors = {{{elements}
}};
return {self.tuple_aten_from_ltc_tensors}<{len(tensors)}>(lazy_tensors);"""

    def _operand_declaration(self, operand: LazyArgument) -> str:
        name = operand.name
        scope = self.backend_namespace
        if operand.type.base == "Scalar":
            scalar = f"*{name}" if operand.is_optional else name
            value = f"torch::lazy::LazyGraphExecutor::Get()->GetIrValueForScalarFromCodegen({scalar}, *common_device)"
            return f"const auto node_{name} = {if_present(operand, name, value)};"
        if operand.type.is_list:
            return f"const auto lazy_{name}_tensorlist = {scope}::{self.get_tensorlist}({name});"
        if operand.is_optional:
            # Without the check, a tensor of another device would pass for an absent one.
            return f"""\
{self.lazy_tensor_ptr} lazy_{name} = {scope}::{self.try_get_tensor}({name}.value_or(at::Tensor()));
TORCH_CHECK(lazy_{name} || !{name} || !{name}->defined(), "{name} is not a lazy tensor");"""
        value = f"{scope}::{self.get_tensor_or_wrap_number}({name}, *common_device)"
        return f"{self.lazy_tensor_ptr} lazy_{name} = {value};"

    def _tensor_creator(self, func: NativeFunction) -> str:
        """Returns the C++ function that makes a lazy tensor from one of the node's results."""
        if self.create_from_first_tensor:
            for argument in func.func.tensors:
                if argument.type.text == "Tensor":
                    return f"lazy_{argument.name}->{self.create_tensor}"
        return f"{self.backend_namespace}::{self.create_tensor}"


def _kernel_name(func: NativeFunction, schema: LazyIrSchema) -> str:
    name = func.func.kernel_name
    return f"{name}_symint" if schema.symint else name


def _lines_of(statements: str) -> list[str]:
    """Returns the lines of a method's result, without the blank space that a subclass may have left around it."""
    stripped = statements.strip()
    return stripped.split("\n") if stripped else []


def _shapes_from_meta_tensors(func: NativeFunction, schema: LazyIrSchema, key: str) -> str:
    """Returns the statements that define `shapes` by running ATen's kernel for `key` on meta tensors."""
    sig = backend_signature(func, schema.symint)
    statements = []
    meta_names = {}
    for argument in func.func.arguments:
        if argument.type.is_tensor_like:
            meta_name = sig.local(f"{argument.name}_meta")
            statements.append(f"auto {meta_name} = to_meta({argument.name});")
            meta_names[argument.name] = meta_name

    overloads = [overload for overload in api_overloads(func) if overload.symint == schema.symint]
    # The last overload takes its arguments in the order of the schema.
    callee = f"at::{direct_namespace(key)}::{overloads[-1].name}"
    arguments = ", ".join(meta_names.get(name, name) for name in sig.names)
    result = sig.local("inferred")
    shapes = ", ".join(f"shape_of({part})" for part in tuple_parts(result, len(schema.returns)))
    statements.append(f"const auto& {result} = {callee}({arguments});")
    statements.append(f"::std::vector<torch::lazy::Shape> shapes{{{shapes}}};")
    return "\n".join(statements)
