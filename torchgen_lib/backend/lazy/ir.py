"""The classes of IR nodes."""

from __future__ import annotations

from dataclasses import dataclass

from torchgen_lib.backend.lazy.ir_schema import LazyArgument, LazyIrSchema
from torchgen_lib.emit.text import function, paragraphs
from torchgen_lib.support.code_template import indent

_HELPERS = "torchgen_lib::lazy"


def _unused(schema: LazyIrSchema, name: str) -> str:
    while name in [a.name for a in schema.filtered_args()]:
        name += "_"
    return name


def _with_shapes(schema: LazyIrSchema, parameters: str) -> str:
    return ", ".join(filter(None, [parameters, f"::std::vector<torch::lazy::Shape>&& {_unused(schema, 'shapes')}"]))


@dataclass(frozen=True)
class GenLazyIR:
    """Nodes with no lowering, which are never reused."""

    backend_name: str
    node_base: str
    use_lazy_shape: bool

    def lowering_function(self, schema: LazyIrSchema) -> str:
        """A member of the class, declared or defined."""
        return ""

    def create_function(self, schema: LazyIrSchema, node_ctor_args: str) -> str:
        return ""

    def can_be_reused_function(self, schema: LazyIrSchema, node_ctor_args: str) -> str:
        return function(f"bool CanBeReused({node_ctor_args}) const", ["return false;"])

    def node_base_ctor_call(self, schema: LazyIrSchema) -> str:
        """The first initialiser of the constructor."""
        members = ", ".join(a.name for a in schema.filtered_args(values=False))
        arguments = [
            "ClassOpKind()",
            f"torch::lazy::OpList{{{', '.join(_operands(schema))}}}",
            *self._shapes(schema),
            f"/*num_outputs=*/{len(schema.returns)}",
            f"torch::lazy::MHash({members})",
        ]
        return f"{self.node_base}({', '.join(arguments)})"

    def _shapes(self, schema: LazyIrSchema) -> list[str]:
        if "ShapePrecompute" in schema.properties:
            return [f"std::move({_unused(schema, 'shapes')})"] if self.use_lazy_shape else []
        is_cached = "ShapeCache" in schema.properties
        # Not `operand(i)`: a node drops its absent operands, which moves the later ones.
        outputs = [f"torch::lazy::Output({operand})" for operand in _operands(schema)]
        arguments = outputs if is_cached else [a.name for a in schema.filtered_args(scalars=False)]
        arguments += [a.name for a in schema.filtered_args(values=False)]
        call = f"compute_shape_{schema.func.name.identifier}({', '.join(arguments)})"
        # PyTorch's cache holds one shape for a node.
        return [f"[&] {{ return {call}[0]; }}" if is_cached and len(schema.returns) == 1 else call]

    def gen(self, schema: LazyIrSchema) -> str:
        parameters = ", ".join(f"const {a.lazy_type}& {a.name}" for a in schema.filtered_args())
        kind = [f"static const torch::lazy::OpKind kind({schema.symbol});", "return kind;"]
        fields = [f"{a.member_type} {a.name};" for a in schema.filtered_args(values=False)]
        fields += [f"bool has_{a.name} : 1;" for a in _optional_operands(schema)]
        members = [
            function("static torch::lazy::OpKind ClassOpKind()", kind),
            self._constructor(schema, parameters),
            self._to_string(schema),
            self.create_function(schema, parameters),
            self.can_be_reused_function(schema, parameters),
            self.lowering_function(schema),
            "\n".join(fields),
        ]
        body = indent(paragraphs(member.strip() for member in members))
        return f"class {schema.node_name} : public {self.node_base} {{\n public:\n{body}\n}};"

    def _takes_shapes(self, schema: LazyIrSchema) -> bool:
        return self.use_lazy_shape and "ShapePrecompute" in schema.properties

    def _constructor(self, schema: LazyIrSchema, parameters: str) -> str:
        initialisers = [self.node_base_ctor_call(schema).strip()]
        initialisers += [f"{a.name}({a.name})" for a in schema.filtered_args(values=False)]
        initialisers += [f"has_{a.name}({a.name}.has_value())" for a in _optional_operands(schema)]
        head = f"{schema.node_name}({_with_shapes(schema, parameters) if self._takes_shapes(schema) else parameters})"
        return f"{head}\n    : " + ",\n      ".join(initialisers) + " {}"

    def _to_string(self, schema: LazyIrSchema) -> str:
        members = "".join(f' + {_HELPERS}::describe("{a.name}", {a.name})' for a in schema.filtered_args(values=False))
        return function("::std::string ToString() const override", [f"return {self.node_base}::ToString(){members};"])


def _operands(schema: LazyIrSchema) -> list[str]:
    return [a.name + ".value_or(kNullValue)" * a.is_optional for a in schema.filtered_args(scalars=False)]


def _optional_operands(schema: LazyIrSchema) -> list[LazyArgument]:
    return [a for a in schema.filtered_args(scalars=False) if a.is_optional]


def _member(schema: LazyIrSchema, defined: str, head: str, statements: list[str]) -> str:
    """Defined, declared or absent, as the node's properties say."""
    if defined in schema.properties:
        return function(head, statements)
    return f"{head};" if f"{defined}DeclOnly" in schema.properties else ""


@dataclass(frozen=True)
class GenTSLazyIR(GenLazyIR):
    """Nodes that lower to TorchScript, and are reused."""

    def lowering_function(self, schema: LazyIrSchema) -> str:
        head = (
            "torch::lazy::TSOpVector Lower(::std::shared_ptr<torch::jit::GraphFunction> function, "
            "torch::lazy::TSLoweringContext* loctx) const override"
        )
        call = _unused(schema, "call")
        statements = [f"{_HELPERS}::TsCall {call}(*this, *loctx);"]
        for a in schema.filtered_args():
            place = "positional" if a in schema.positional_args else "keyword"
            present = f"has_{a.name}" if a.is_optional else "true"
            value = f"{call}.next_operand({present})" if a.is_lazy_value else f"this->{a.name}"
            statements.append(f'{call}.{place}.emplace_back("{a.name}", {value});')
        return _member(schema, "Lower", head, [*statements, f"return {call}.lower(function);"])

    def create_function(self, schema: LazyIrSchema, node_ctor_args: str) -> str:
        names = ", ".join(a.name for a in schema.filtered_args())
        body = [f"return torch::lazy::ReuseOrMakeNode<{schema.node_name}>({names});"]
        if self._takes_shapes(schema) and "CreateFn" in schema.properties:
            node_ctor_args, node = _with_shapes(schema, node_ctor_args), _unused(schema, "node")
            arguments = ", ".join(filter(None, [names, *self._shapes(schema)]))
            body = [
                f"auto {node} = torch::lazy::ReuseNode<{schema.node_name}>({names});",
                f"if ({node}) return {node};",
                f"{node} = torch::lazy::MakeNode<{schema.node_name}>({arguments});",
                f"torch::lazy::CacheNode({node});",
                f"return {node};",
            ]
        return _member(schema, "CreateFn", f"static NodePtr Create({node_ctor_args})", body)

    def can_be_reused_function(self, schema: LazyIrSchema, node_ctor_args: str) -> str:
        # A node drops its absent operands, so `clamp(min=x)` and `clamp(max=x)` have the same ones.
        tests = [f"has_{a.name} == {a.name}.has_value()" for a in _optional_operands(schema)]
        operands = ", ".join(a.name for a in schema.filtered_args(scalars=False))
        tests.append(f"{_HELPERS}::has_operands(*this, {{{operands}}})")
        tests += [f"{_HELPERS}::same(this->{a.name}, {a.name})" for a in schema.filtered_args(values=False)]
        body = ("return " + " &&\n    ".join(tests) + ";").split("\n")
        return _member(schema, "CanBeReused", f"bool CanBeReused({node_ctor_args}) const", body)
