"""`Functions.h` and `Functions.cpp`: the backward nodes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from torchgen_lib.aten_autograd.model import Derivative, inputs_with_gradients, is_view
from torchgen_lib.aten_autograd.saved import SCALARS, TENSOR, TENSORS, Member, NodeFormula, saved_state
from torchgen_lib.emit.text import block, function, paragraphs
from torchgen_lib.model.derivative import DifferentiabilityInfo, is_foreach, outputs_of
from torchgen_lib.model.formula import variable_names
from torchgen_lib.model.schema import Argument

_RETAIN = "retain_variables"
_LOCK = "const std::lock_guard<std::mutex> lock(mutex_);"
_OPTIONAL_TENSORS = "c10::List<std::optional<Tensor>>"


def declaration(derivative: Derivative) -> str:
    info, name = derivative
    members = saved_state(info).members
    # A view's backward goes through `as_strided`, which the tracer cannot follow.
    parent = "Node" if is_view(info.function) and not info.function.decomposes else "TraceableFunction"
    releases = [line for member in members for line in _release(member)]
    lines = [
        f"using {parent}::{parent};",
        f'std::string name() const override {{ return "{name}"; }}',
        "variable_list apply(variable_list&& grads) override;",
        "variable_list apply_with_saved(const variable_list& inputs, SwapSavedVariables& saved) override;",
        "void compiled_args(CompiledNodeArgs& args) const override;",
        *block("void release_variables() override", [_LOCK, *releases] if releases else []),
    ]
    if _RETAIN in _read(info):
        lines += [f"void will_release_variables() override {{ {_RETAIN} = false; }}", f"bool {_RETAIN} = true;"]
    lines += [line for member in members for line in _fields(member)]
    lines += [f"size_t {_size(a)};" for a in inputs_with_gradients(info) if a.type.is_list]
    # A DLL can export only so many symbols, so there a node exports just its constructor.
    head = f"""\
#ifdef _WIN32
struct {name} : public {parent} {{
  TORCH_API {name}() = default;
#else
struct TORCH_API {name} : public {parent} {{
#endif"""
    return "\n  ".join([head, *lines]) + "\n};"


def _size(argument: Argument) -> str:
    return f"{argument.name}_size_" if argument.type.is_list else "1"


def _is_list(member: Member) -> bool:
    return member.type in (TENSORS, SCALARS)


def _fields(member: Member) -> list[str]:
    field = f"{member.type} {member.field}{' = 0' * (member.type == 'int64_t')};"
    return [field, f"bool {member.name}_released_ = false;"] if _is_list(member) else [field]


def _release(member: Member) -> list[str]:
    if _is_list(member):
        return [f"{member.field}.clear();", f"{member.name}_released_ = true;"]
    return [f"{member.field}.reset_data();"] if member.type == TENSOR else []


def _read(info: DifferentiabilityInfo) -> set[str]:
    return {name for gradient in info.gradients for name in variable_names(gradient.formula)}


def definition(derivative: Derivative) -> str:
    """The formulas are in a function of plain values, which compiled autograd calls without the node."""
    info, name = derivative
    members = saved_state(info).members
    inputs = inputs_with_gradients(info)
    values = [(f"{_unpacked_type(member)}&", member.name) for member in members]
    values += [("size_t", _size(a)) for a in inputs if a.type.is_list] + [("bool", _RETAIN)] * (_RETAIN in _read(info))
    sizes = f"std::array<size_t, {len(inputs)}>{{{', '.join(map(_size, inputs))}}}"
    parameters = f"Needed<{len(inputs)}> needed" + "".join([f", {type} {value}" for type, value in values])
    arguments = f"grads, needed_inputs(*this, {sizes})" + "".join([f", {value}" for _, value in values])
    unpacking = [line for member in members for line in _unpack(member)]
    fields = "".join([f", {member.field}" for member in members])
    functions = {
        f"static variable_list gradients_{name}(const variable_list& grads, {parameters})": [
            f"Gradients gradients(needed, {sizes});",
            *_named_gradients(info),
            *(line for formula in saved_state(info).formulas for line in _computation(info, formula, inputs)),
            "return gradients.take();",
        ],
        f"variable_list {name}::apply(variable_list&& grads)": [
            *[_LOCK] * bool(unpacking),
            *unpacking,
            f"return gradients_{name}({arguments});",
        ],
        f"variable_list {name}::apply_with_saved(const variable_list& grads, SwapSavedVariables& saved)": [
            f"swap_in(saved{fields});",
            *unpacking,
            f"auto gradients = add_to_graph<&gradients_{name}>(*this, saved, {arguments});",
            f"swap_out(saved{fields});",
            "return gradients;",
        ],
        f"void {name}::compiled_args(CompiledNodeArgs& args) const": list(map(_collect, members)) or ["(void)args;"],
    }
    return paragraphs([function(head, body) for head, body in functions.items()])


def _unpacked_type(member: Member) -> str:
    if member.type == TENSORS:
        return _OPTIONAL_TENSORS if member.source_type.text == "Tensor?[]" else "std::vector<Tensor>"
    return "Tensor" if member.type == TENSOR else member.type


def _unpack(member: Member) -> Iterator[str]:
    owner = "getptr()" if member.is_output else "nullptr"
    if _is_list(member):
        yield f"TORCH_CHECK(!{member.name}_released_, ERR_BACKWARD_TWICE);"
    if member.type == TENSOR:
        yield f"auto {member.name} = {member.field}.unpack({owner});"
    elif member.type == TENSORS:
        unpack = "unpack_opt_list" if _unpacked_type(member) == _OPTIONAL_TENSORS else "unpack_list"
        yield f"auto {member.name} = {unpack}({member.field}, {owner});"


def _collect(member: Member) -> str:
    holds_tensors = member.type in (TENSOR, TENSORS)
    return f"args.collect({member.field}{f', /*is_output=*/{str(member.is_output).lower()}' * holds_tensors});"


def _named_gradients(info: DifferentiabilityInfo) -> list[str]:
    outputs = outputs_of(info.function)
    places = {f"grad_{name}": n for n, position in enumerate(info.outputs) for name in outputs[position].names}
    read = _read(info).difference([a.name for a in info.function.func.inputs])
    return [f"const auto& {name} = grads[{n}];" for name, n in {"grad": 0, **places}.items() if name in read]


def _computation(info: DifferentiabilityInfo, formula: NodeFormula, inputs: Sequence[Argument]) -> list[str]:
    names = [a.name for a in inputs]
    indices = [names.index(name) for name in formula.inputs]
    needs = [f"needed[{index}]" for index in indices]
    names_read = variable_names(formula.text)
    text = f"{formula.text}\n" if "//" in formula.text else formula.text
    condition = " || ".join(needs)
    statements = []
    if "grad_input_mask" in names_read:
        statements.append(f"const std::array<bool, {len(needs)}> grad_input_mask{{{', '.join(needs)}}};")
    if len(indices) > 1:
        statements.append(f"gradients.set_each<{', '.join(map(str, indices))}>({text});")
    elif is_foreach(info.function):
        statements.append(f"gradients.set({indices[0]}, for_each_item(grads, [&](size_t i) {{ return {text}; }}));")
    else:
        statements.append(f"gradients.set({indices[0]}, {text});")
        # Other formulas deal with undefined gradients themselves, or are there to raise an error.
        if not inputs[indices[0]].type.is_list and "not_implemented" not in text:
            condition += " && any_variable_defined(grads)"
    return block(f"if ({condition})", statements)
