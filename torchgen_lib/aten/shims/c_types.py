"""How a value of each schema type crosses the C interface. The conversions call the helpers in PyTorch's `utils.h`.

| In the schema | In C                                          |
|---------------|-----------------------------------------------|
| `int x`       | `int64_t x`                                   |
| `int? x`      | `int64_t* x`, which is null for None          |
| `int[] x`     | `const int64_t* x, int64_t x_len_`            |
| `Device x`    | `int32_t x, int32_t x_index_`                 |
| `-> Tensor`   | `AtenTensorHandle* ret0`, after the arguments |
"""

from __future__ import annotations

from torchgen_lib.cpp.types import owning_type
from torchgen_lib.model.schema import Argument, FunctionSchema, Return

_C_TYPES = {
    "Tensor": "AtenTensorHandle",
    "Generator": "AtenGeneratorHandle",
    "str": "const char*",
    **dict.fromkeys(("int", "SymInt"), "int64_t"),
    **dict.fromkeys(("float", "Scalar"), "double"),
    **dict.fromkeys(("bool", "Device", "DeviceIndex", "Layout", "MemoryFormat", "ScalarType"), "int32_t"),
}
_NEED_A_CAST = ("DeviceIndex", "Layout", "MemoryFormat", "ScalarType")
_NUMBERS = ("int", "SymInt", "float", "Scalar")
_RESULTS = ("Tensor", "bool", *_NUMBERS, *_NEED_A_CAST)


def c_results(func: FunctionSchema) -> tuple[Return, ...]:
    """Returns the results that a shim hands back. The caller of an in-place or an out= form has them already."""
    if func.out or func.name.inplace:
        return ()
    return func.returns


def type_without_c_form(func: FunctionSchema) -> str | None:
    """Returns a type in the schema that cannot cross the interface, or None if all can."""
    for argument in func.arguments:
        if not _has_c_form(argument):
            return argument.type.text
    for result in c_results(func):
        if result.type.text not in _RESULTS:
            return result.type.text
    return None


def _has_c_form(argument: Argument) -> bool:
    type = argument.type
    if "[" not in type.text:
        return type.base in _C_TYPES
    if type.base == "Tensor":
        return type.is_tensor_like
    if type.base == "bool":
        return type.text == f"bool[{type.size}]"
    return type.base in _NUMBERS and "?[" not in type.text and type.text.count("[") == 1


def parameters(argument: Argument) -> list[str]:
    """Returns the one or two C parameters that carry an argument."""
    name, type = argument.name, argument.type
    c_type = _C_TYPES[type.base] + "*" * type.text.count("?")
    if "[" in type.text:
        return [f"const {c_type}* {name}", f"int64_t {name}_len_"]
    if type.base == "Device":
        return [f"{c_type} {name}", f"int32_t {name}_index_"]
    return [f"{c_type} {name}"]


def result_parameter(result: Return, name: str) -> str:
    """Returns the C parameter through which a result is handed back."""
    return f"{_C_TYPES[result.type.base]}* {name}"


def to_cpp(argument: Argument, resolves_bits: bool) -> str:
    """Returns the expression that makes the operator's argument from its C parameters."""
    name, type = argument.name, argument.type
    if type.base == "Tensor":
        return _tensors(argument, resolves_bits and not argument.is_write)
    if "[" in type.text:
        return _list(argument)
    if type.text == "Device":
        return f"c10::Device(static_cast<c10::DeviceType>({name}), static_cast<c10::DeviceIndex>({name}_index_))"
    if type.text == "Device?":
        return f"pointer_to_optional_device({name}, {name}_index_)"
    if type.elem:
        return f"pointer_to_optional<{owning_type(type.elem)}>({name})"
    if type.base == "Generator":
        return f"*generator_handle_to_generator_pointer({name})"
    if type.base in _NEED_A_CAST:
        return f"static_cast<{owning_type(type)}>({name})"
    return name


def _tensors(argument: Argument, resolves_bits: bool) -> str:
    name, type = argument.name, argument.type
    if not type.is_list:
        if resolves_bits:
            return f"resolve_tensor_dispatch_flags({name})"
        if type.is_optional:
            return f"pointer_to_optional<at::Tensor>({name})"
        return f"*tensor_handle_to_tensor_pointer({name})"

    assert type.elem is not None
    item = owning_type(type.elem)
    reader = "resolve_tensor_list_dispatch_flags" if resolves_bits else f"pointer_to_list<{item}>"
    vector = f"{reader}({name}, {name}_len_)"
    if type.elem.is_optional:
        return f"c10::List<{item}>(at::ArrayRef<{item}>({vector}))"
    return vector


def _list(argument: Argument) -> str:
    name, type = argument.name, argument.type
    if type.base == "bool":
        return f"pointer_to_list<{type.size}>({name})"
    item = owning_type(type._replace(elem=None))
    if type.is_optional:
        return f"pointer_to_optional_list<{item}>({name}, {name}_len_)"
    if item == _C_TYPES[type.base]:
        return f"at::ArrayRef<{item}>({name}, {name}_len_)"
    return f"pointer_to_list<{item}>({name}, {name}_len_)"


def to_c(result: Return, value: str) -> str:
    """Returns the expression that makes a C value from one of the operator's results."""
    base = result.type.base
    if result.is_write:  # It refers to the caller's tensor, which must not be moved from.
        return f"new_tensor_handle(at::Tensor({value}))"
    if base == "Tensor":
        return f"new_tensor_handle(std::move({value}))"
    if base == "SymInt":
        return f"{value}.expect_int()"
    if base == "Scalar":
        return f"{value}.toDouble()"
    if base in _NEED_A_CAST:
        return f"static_cast<int32_t>({value})"
    return value
