"""Writes the C++ class of an IR node. A backend's subclass may override any public method here; see `docs/lazy.md`."""

from __future__ import annotations

from dataclasses import dataclass

from torchgen_lib.backend.lazy.ir_schema import LazyIrSchema, members_of, operands_of, optional_operands_of
from torchgen_lib.emit.text import function, paragraphs
from torchgen_lib.support.code_template import indent

# The C++ namespace of the helpers in `templates/backend/lazy/`.
_HELPERS = "torchgen_lib::lazy"


@dataclass(frozen=True)
class GenLazyIR:
    """Generates nodes that have no lowering and are never reused."""

    backend_name: str
    node_base: str
    use_lazy_shape: bool

    def lowering_function(self, schema: LazyIrSchema) -> str:
        """Returns the declaration or definition of the method that lowers the node. By default there is none."""
        return ""

    def create_function(self, schema: LazyIrSchema, node_ctor_args: str) -> str:
        """Returns the declaration or definition of the static method `Create`. By default there is none."""
        return ""

    def can_be_reused_function(self, schema: LazyIrSchema, node_ctor_args: str) -> str:
        """Returns the method `CanBeReused`, which says whether a cached node can stand for a new call."""
        return function(f"bool CanBeReused({node_ctor_args}) const", ["return false;"])

    def node_base_ctor_call(self, schema: LazyIrSchema) -> str:
        """Returns the first initialiser of the constructor, which calls the constructor of the base class."""
        arguments = ["ClassOpKind()", f"torch::lazy::OpList{{{', '.join(_operand_values(schema))}}}"]
        if "ShapePrecompute" not in schema.properties:
            arguments.append(_computed_shapes(schema))
        elif self.use_lazy_shape:
            arguments.append(_moved_shapes(schema))
        member_names = ", ".join(member.name for member in members_of(schema))
        arguments.append(f"/*num_outputs=*/{len(schema.returns)}")
        arguments.append(f"torch::lazy::MHash({member_names})")
        return f"{self.node_base}({', '.join(arguments)})"

    def gen(self, schema: LazyIrSchema) -> str:
        """Returns the whole class of a node."""
        parameters = ", ".join(f"const {argument.lazy_type}& {argument.name}" for argument in schema.filtered_args())
        parts = [
            _class_op_kind(schema),
            self._constructor(schema, parameters),
            self._to_string(schema),
            self.create_function(schema, parameters),
            self.can_be_reused_function(schema, parameters),
            self.lowering_function(schema),
            _fields(schema),
        ]
        body = paragraphs(part.strip() for part in parts)
        return f"""\
class {schema.node_name} : public {self.node_base} {{
 public:
{indent(body)}
}};"""

    def _takes_shapes(self, schema: LazyIrSchema) -> bool:
        """True if the node's constructor is given the shapes of the results."""
        return self.use_lazy_shape and "ShapePrecompute" in schema.properties

    def _constructor(self, schema: LazyIrSchema, parameters: str) -> str:
        if self._takes_shapes(schema):
            parameters = _with_shapes_parameter(schema, parameters)
        initialisers = [self.node_base_ctor_call(schema).strip()]
        for member in members_of(schema):
            initialisers.append(f"{member.name}({member.name})")
        for operand in optional_operands_of(schema):
            initialisers.append(f"has_{operand.name}({operand.name}.has_value())")
        initialiser_list = ",\n      ".join(initialisers)
        return f"{schema.node_name}({parameters})\n    : {initialiser_list} {{}}"

    def _to_string(self, schema: LazyIrSchema) -> str:
        terms = [f"{self.node_base}::ToString()"]
        for member in members_of(schema):
            terms.append(f'{_HELPERS}::describe("{member.name}", {member.name})')
        return function("::std::string ToString() const override", [f"return {' + '.join(terms)};"])


@dataclass(frozen=True)
class GenTSLazyIR(GenLazyIR):
    """Generates nodes that lower to TorchScript and can be reused."""

    def lowering_function(self, schema: LazyIrSchema) -> str:
        head = (
            "torch::lazy::TSOpVector Lower(::std::shared_ptr<torch::jit::GraphFunction> function, "
            "torch::lazy::TSLoweringContext* loctx) const override"
        )
        call = _unused_name(schema, "call")
        statements = [f"{_HELPERS}::TsCall {call}(*this, *loctx);"]
        for argument in schema.filtered_args():
            if not argument.is_lazy_value:
                value = f"this->{argument.name}"
            elif argument.is_optional:
                value = f"{call}.next_operand(has_{argument.name})"
            else:
                value = f"{call}.next_operand(true)"
            kind = "positional" if argument in schema.positional_args else "keyword"
            statements.append(f'{call}.{kind}.emplace_back("{argument.name}", {value});')
        statements.append(f"return {call}.lower(function);")
        return _method(schema, "Lower", head, statements)

    def create_function(self, schema: LazyIrSchema, node_ctor_args: str) -> str:
        names = [argument.name for argument in schema.filtered_args()]
        node_class = schema.node_name
        if self._takes_shapes(schema) and "CreateFn" in schema.properties:
            parameters = _with_shapes_parameter(schema, node_ctor_args)
            node = _unused_name(schema, "node")
            statements = [
                f"auto {node} = torch::lazy::ReuseNode<{node_class}>({', '.join(names)});",
                f"if ({node}) return {node};",
                f"{node} = torch::lazy::MakeNode<{node_class}>({', '.join([*names, _moved_shapes(schema)])});",
                f"torch::lazy::CacheNode({node});",
                f"return {node};",
            ]
        else:
            parameters = node_ctor_args
            statements = [f"return torch::lazy::ReuseOrMakeNode<{node_class}>({', '.join(names)});"]
        return _method(schema, "CreateFn", f"static NodePtr Create({parameters})", statements)

    def can_be_reused_function(self, schema: LazyIrSchema, node_ctor_args: str) -> str:
        conditions = []
        # A node drops its absent operands, so the operands alone cannot tell `clamp(min=x)` from `clamp(max=x)`.
        for operand in optional_operands_of(schema):
            conditions.append(f"has_{operand.name} == {operand.name}.has_value()")
        operand_names = ", ".join(operand.name for operand in operands_of(schema))
        conditions.append(f"{_HELPERS}::has_operands(*this, {{{operand_names}}})")
        for member in members_of(schema):
            conditions.append(f"{_HELPERS}::same(this->{member.name}, {member.name})")
        statement = "return " + " &&\n    ".join(conditions) + ";"
        return _method(schema, "CanBeReused", f"bool CanBeReused({node_ctor_args}) const", statement.split("\n"))


def _method(schema: LazyIrSchema, property_name: str, head: str, statements: list[str]) -> str:
    """Returns a method of the node, as far as the node's properties ask for it.

    That is its definition for `property_name`, its declaration for `<property_name>DeclOnly`, and '' for neither.
    """
    if property_name in schema.properties:
        return function(head, statements)
    if f"{property_name}DeclOnly" in schema.properties:
        return f"{head};"
    return ""


def _class_op_kind(schema: LazyIrSchema) -> str:
    return f"""\
static torch::lazy::OpKind ClassOpKind() {{
  static const torch::lazy::OpKind kind({schema.symbol});
  return kind;
}}"""


def _fields(schema: LazyIrSchema) -> str:
    fields = [f"{member.member_type} {member.name};" for member in members_of(schema)]
    fields += [f"bool has_{operand.name} : 1;" for operand in optional_operands_of(schema)]
    return "\n".join(fields)


def _operand_values(schema: LazyIrSchema) -> list[str]:
    """Returns each operand as a C++ `Value`, inside the constructor."""
    values = []
    for operand in operands_of(schema):
        if operand.is_optional:
            values.append(f"{operand.name}.value_or(kNullValue)")
        else:
            values.append(operand.name)
    return values


def _computed_shapes(schema: LazyIrSchema) -> str:
    """Returns the base class's argument for the shapes, in a node that calls its shape function itself."""
    is_cached = "ShapeCache" in schema.properties
    if is_cached:
        # `operand(i)` would be wrong here: a node drops its absent operands, which moves the later ones.
        arguments = [f"torch::lazy::Output({value})" for value in _operand_values(schema)]
    else:
        arguments = [operand.name for operand in operands_of(schema)]
    arguments += [member.name for member in members_of(schema)]
    call = f"compute_shape_{schema.func.name.identifier}({', '.join(arguments)})"
    # PyTorch's cache holds one shape for a node.
    if is_cached and len(schema.returns) == 1:
        return f"[&] {{ return {call}[0]; }}"
    return call


def _with_shapes_parameter(schema: LazyIrSchema, parameters: str) -> str:
    shapes = f"::std::vector<torch::lazy::Shape>&& {_unused_name(schema, 'shapes')}"
    return f"{parameters}, {shapes}" if parameters else shapes


def _moved_shapes(schema: LazyIrSchema) -> str:
    return f"std::move({_unused_name(schema, 'shapes')})"


def _unused_name(schema: LazyIrSchema, name: str) -> str:
    """Returns the name, with underscores added until no argument of the node has it."""
    taken = {argument.name for argument in schema.filtered_args()}
    while name in taken:
        name += "_"
    return name
