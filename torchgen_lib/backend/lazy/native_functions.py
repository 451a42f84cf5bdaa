"""The kernels that record a call as an IR node."""

from __future__ import annotations

from dataclasses import dataclass

from torchgen_lib.backend.lazy.ir_schema import DEFAULT_VALUE, LazyArgument, LazyIrSchema
from torchgen_lib.cpp.conventions import api_overloads, backend_signature, dispatcher_signature
from torchgen_lib.cpp.literals import string_literal
from torchgen_lib.cpp.names import direct_namespace, operator_struct
from torchgen_lib.cpp.translate import translate
from torchgen_lib.emit.text import block, function, return_statement, schema_comment, tuple_parts
from torchgen_lib.model.dispatch import EXPLICIT_NON_FUNCTIONAL, META
from torchgen_lib.model.operator import NativeFunction


def meta_key(func: NativeFunction) -> str | None:
    """The dispatch key whose kernel gives this operator's shapes from meta tensors, if one does."""
    if "view_copy" in func.tags and EXPLICIT_NON_FUNCTIONAL in func.dispatch_keys:
        return EXPLICIT_NON_FUNCTIONAL
    return META if func.is_structured_variant else None


def _shape_function(func: NativeFunction, schema: LazyIrSchema) -> str:
    return f"compute_shape_{func.func.kernel_name}{'_symint' * schema.symint}"


def _lines(*texts: str) -> list[str]:
    return [line for text in texts for line in text.strip().split("\n") if text.strip()]


@dataclass(frozen=True)
class GenLazyShapeInferenceDefinition:
    """The declaration of the shape function that an operator needs; none if ATen can tell its shapes."""

    def __call__(self, func: NativeFunction, schema: LazyIrSchema) -> list[str]:
        if meta_key(func):
            return []
        parameters = backend_signature(func, schema.symint).plain
        return [f"TORCH_API std::vector<torch::lazy::Shape> {_shape_function(func, schema)}({parameters});"]


@dataclass(frozen=True)
class GenLazyNativeFuncDefinition:
    """Each method gives statements of the kernel. They share `common_device`, `lazy_NAME`, `shapes` and `node`."""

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
    lazy_value_class: str = DEFAULT_VALUE
    lazy_tensor_ptr: str = "LazyTensorPtr"
    get_device_fn: str = "torch::lazy::GetBackendDevice"

    def __call__(self, func: NativeFunction, schema: LazyIrSchema) -> str:
        steps = (
            *(self.force_eager_fallback, self.metrics, self.get_device),
            *(self.lazy_tensor_decls, self.build_ir_node, self.return_aten_tensor),
        )
        name = f"{self.class_method_name}::{func.func.kernel_name}{'_symint' * schema.symint}"
        head = backend_signature(func, schema.symint).definition(name)
        return f"{schema_comment(func)}\n{function(head, _lines(*(step(func, schema) for step in steps)))}"

    def force_eager_fallback(self, func: NativeFunction, schema: LazyIrSchema) -> str:
        if not self.gen_forced_fallback_code:
            return ""
        arguments = translate(backend_signature(func, schema.symint), dispatcher_signature(func))
        fallback = f"at::native::call_fallback_fn_symint<&ltc_eager_fallback, {operator_struct(func)}>"
        test = f"if (force_eager_fallback({schema.node_name}::ClassOpKind().op))"
        return "\n".join(block(test, [f"return {fallback}::call({arguments});"]))

    def metrics(self, func: NativeFunction, schema: LazyIrSchema) -> str:
        return f"{self.metrics_counter};"

    def get_device(self, func: NativeFunction, schema: LazyIrSchema) -> str:
        return f"""\
const auto common_device = {self.get_device_fn}({", ".join(device_sources(schema))});
TORCH_CHECK(common_device, "{func.qualified_name} got no lazy tensor");"""

    def lazy_tensor_decls(self, func: NativeFunction, schema: LazyIrSchema) -> str:
        return "\n".join(self._operand(a) for a in schema.filtered_args(scalars=False) if a.type.base != "SymInt")

    def _operand(self, argument: LazyArgument) -> str:
        name, scope = argument.name, self.backend_namespace
        if argument.type.base == "Scalar":
            scalar = f"*{name}" if argument.is_optional else name
            value = f"torch::lazy::LazyGraphExecutor::Get()->GetIrValueForScalarFromCodegen({scalar}, *common_device)"
            value = f"{name} ? ::std::make_optional({value}) : ::std::nullopt" if argument.is_optional else value
            return f"const auto node_{name} = {value};"
        if argument.type.is_list:
            return f"const auto lazy_{name}_tensorlist = {scope}::{self.get_tensorlist}({name});"
        if argument.is_optional:
            value = f"{scope}::{self.try_get_tensor}({name}.value_or(at::Tensor()))"
            # Otherwise a tensor of another device would pass for an absent one.
            check = f'TORCH_CHECK(lazy_{name} || !{name} || !{name}->defined(), "{name} is not a lazy tensor");'
            return f"{self.lazy_tensor_ptr} lazy_{name} = {value};\n{check}"
        return (
            f"{self.lazy_tensor_ptr} lazy_{name} = {scope}::{self.get_tensor_or_wrap_number}({name}, *common_device);"
        )

    def shape_inference(self, func: NativeFunction, schema: LazyIrSchema) -> str:
        """Defines `shapes`."""
        names = ", ".join(a.name for a in schema.filtered_args())
        key = meta_key(func)
        shapes = [f"auto shapes = torch::lazy::{_shape_function(func, schema)}({names});"]
        text = string_literal(f"{func.namespace}::{func.func}")
        symbolic = f"torch::lazy::applySymbolicShapesOnLT({text}, {{{names}}}, shapes);"
        return "\n".join(
            [
                *(_shapes_from_meta(func, schema, key) if key else shapes),
                f'TORCH_CHECK(shapes.size() == {len(schema.returns)}, "expected a shape for each result");',
                *block("if (torch::lazy::symbolicShapeEnabled())", [symbolic]),
            ]
        )

    def build_ir_node(self, func: NativeFunction, schema: LazyIrSchema) -> str:
        """Defines `node`."""
        inputs = schema.node_ctor_inputs
        shapes = self.shape_inference(func, schema) if self.use_lazy_shape else ""
        arguments = ", ".join(filter(None, [inputs, "std::move(shapes)" * self.use_lazy_shape]))
        make = [f"node = torch::lazy::MakeNode<{schema.node_name}>({arguments});", "torch::lazy::CacheNode(node);"]
        reuse = f"torch::lazy::NodePtr node = torch::lazy::ReuseNode<{schema.node_name}>({inputs});"
        return "\n".join([reuse, *block("if (!node)", [*_lines(shapes), *make])])

    def return_aten_tensor(self, func: NativeFunction, schema: LazyIrSchema) -> str:
        values = [f"{self.lazy_value_class}(node, {i})" for i in range(len(schema.returns))]
        if written := [a.name for a in func.func.mutations[: len(values)] if func.func.returns[0].is_write]:
            updates = [f"lazy_{name}->SetInPlaceIrValue({value});" for name, value in zip(written, values, strict=True)]
            return "\n".join([*updates, *return_statement(written)])
        first = next((a.name for a in func.func.tensors if a.type.text == "Tensor"), None)
        owner = f"lazy_{first}->" if self.create_from_first_tensor and first else f"{self.backend_namespace}::"
        tensors = [f"{owner}{self.create_tensor}({value}, *common_device)" for value in values]
        if len(tensors) == 1:
            return f"return {self.create_aten_from_ltc_tensor}({tensors[0]});"
        listed = "".join(f"\n    {tensor}," for tensor in tensors)
        return f"""\
const ::std::vector<{self.lazy_tensor_ptr}> lazy_tensors = {{{listed}
}};
return {self.tuple_aten_from_ltc_tensors}<{len(tensors)}>(lazy_tensors);"""


def device_sources(schema: LazyIrSchema) -> list[str]:
    arguments = schema.filtered_args()
    return [a.name for a in arguments if a.type.is_tensor_like] + [a.name for a in arguments if a.type.base == "Device"]


def _shapes_from_meta(func: NativeFunction, schema: LazyIrSchema, key: str) -> list[str]:
    sig = backend_signature(func, schema.symint)
    metas = {a.name: sig.local(f"{a.name}_meta") for a in func.func.arguments if a.type.is_tensor_like}
    # The last overload takes its arguments in the order of the schema.
    name = [overload.name for overload in api_overloads(func) if overload.symint == schema.symint][-1]
    result = sig.local("inferred")
    call = f"at::{direct_namespace(key)}::{name}({', '.join(metas.get(each, each) for each in sig.names)})"
    shapes = ", ".join(f"shape_of({part})" for part in tuple_parts(result, len(schema.returns)))
    return [
        *(f"auto {meta} = to_meta({argument});" for argument, meta in metas.items()),
        f"const auto& {result} = {call};",
        f"::std::vector<torch::lazy::Shape> shapes{{{shapes}}};",
    ]
