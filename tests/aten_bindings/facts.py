"""Reads what a folder of generated bindings says and does, in a form that is the same for torchgen's and for ours.

The two write a function's body differently, so each has a reader of its own. Both give a `Call` for each branch.
"""

import ast
import re
from typing import NamedTuple

from torchgen_lib.model.schema import FunctionSchema

NAMESPACE_FILES = (
    "python_torch_functions_?.cpp",
    "python_variable_methods.cpp",
    *(f"python_{name}_functions.cpp" for name in ("fft", "linalg", "nested", "nn", "sparse", "special")),
)
# The method of `PythonArgs` with which `calls.inc` reads each type. Running the bindings proves that for one version.
READERS = {
    "Tensor": "tensor",
    "Tensor?": "optionalTensor",
    "Tensor[]": "tensorlist",
    "Tensor?[]": "list_of_optional_tensors",
    "Scalar": "scalar",
    "Scalar[]": "scalarlist",
    "int": "toInt64",
    "int[]": "intlist",
    "SymInt": "toSymInt",
    "SymInt[]": "symintlist",
    "float": "toDouble",
    "float[]": "doublelist",
    "bool": "toBool",
    "str": "stringView",
    "Generator?": "generator",
    "DeviceIndex": "toInt64",
    **{name: name.lower() for name in ("ScalarType", "Layout", "Device", "MemoryFormat", "Storage", "Stream")},
}


class Call(NamedTuple):
    signature: int
    out_position: int | None  # Set if the branch runs when this argument is given.
    function: str
    self_source: str | None
    sources: tuple  # The other arguments, in the order of the C++ API.
    named_tuple: str | None
    options: tuple | None  # The five positions, the default dtype and layout, and whether the device has a default.
    steps: frozenset  # What else happens around the call.


class Function(NamedTuple):
    signatures: list
    traceable: str | None
    overridable_as: str | None  # What `__torch_function__` is told.
    calls: list


def _texts(folder, pattern):
    return [path.read_text() for path in sorted(folder.glob(pattern))]


def method_table(folder, pattern):
    """Returns the C++ function and the flags of each Python name. It includes the template's hand-written rows."""
    rows = []
    for text in _texts(folder, pattern):
        for name, pointer, flags in re.findall(r'^ *\{"(\w+)", (\S+),\s+(METH_[^,]*), \w+\},$', text, re.M):
            rows.append((name, re.sub(r"^castPyCFunctionWithKeywords\((.*)\)$", r"\1", pointer), flags))
    return sorted(rows)


def node_attributes(folder):
    """Returns, for each registered class, its attributes in order and whether each checks for a released list."""
    classes = {}
    for text in _texts(folder, "python_functions_?.cpp"):
        tables = dict(re.findall(r"PyGetSetDef (\w+)\[\] = \{\n(.*?)\n\};", text, re.S))
        getters = dict(re.findall(r"static PyObject\* (\w+)\(THPCppFunction.*?\n(.*?)\n\}", text, re.S))
        for node, name, table in re.findall(r'addClass<(\w+)>\(module, \w+, "(\w+)", (\w+)\)', text):
            attributes = []
            for attribute, getter in re.findall(r'"(\w+)", (.*)', tables[table]):
                code = getters[re.match(r"\(getter\)(\w+)", getter)[1]] if getter.startswith("(") else getter
                fields = re.findall(rf"(?:\bnode->|get\(\)\)->|{node}::)(\w+)", code)
                is_raw = "return_value_policy::reference" in code or "/*raw=*/true" in code
                attributes.append((attribute, fields, is_raw))
            classes[name] = (node, "THP_FUNCTION_DEFAULT_PROPERTIES" in tables[table], attributes)
    return classes


def named_tuples(folder):
    """Returns the full name and the fields of each class that `torch._C._return_types` gets."""
    text = (folder / "python_return_types.cpp").read_text()
    classes = {}
    for getter, body in re.findall(r"PyTypeObject\* (get_\w+)\(\) \{\n(.*?)\n\}", text, re.S):
        strings = [word for word in re.findall(r'"([\w.]*)"', body) if word]
        classes[getter] = [word for word in strings if "." in word] + [word for word in strings if "." not in word]
    return {name: classes[getter] for name, getter in re.findall(r'addReturnType\(\w+, "(\w+)", \w+::(\w+)', text)}


def statements(path):
    """Returns a file's code without comments and white space."""
    return re.sub(r"//.*|\s", "", path.read_text())


def view_metas(folder):
    text = (folder / "ViewMetaClassesPythonBinding.cpp").read_text()
    return sorted(re.findall(r"create_binding_with_pickle<.*;", text))


def annotated_arguments(folder):
    """Returns the items of `annotated_args` in order, as Python would build the dict, without importing torch."""
    value = ast.parse((folder / "annotated_fn_args.py").read_text()).body[-1].value
    items = {ast.unparse(key): ast.literal_eval(item) for key, item in zip(value.keys, value.values, strict=True)}
    return list(items.items())


def _signatures(body):
    return [ast.literal_eval(text) for text in re.findall(r'^    ("\w+\(.*"),$', body, re.M)]


def _first(pattern, text):
    found = re.search(pattern, text)
    return found[1] if found else None


def _split(arguments):
    """Splits at the commas that are outside all brackets."""
    parts, depth = [""], 0
    for character in arguments:
        depth += (character in "(<{") - (character in ")>}")
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


def torchgen_functions(folder, pattern):
    functions = {}
    for text in _texts(folder, pattern):
        for name, body in re.findall(
            r"^static PyObject \* THPVariable_(\w+)\([^;\n]*\)\n\{\n(.*?)\n\}", text, re.S | re.M
        ):
            if not re.search(r"// (\[deprecated\] )?aten::", body):
                continue  # The template's own.
            calls = []
            cases = re.split(r"case \d+: \{", body)
            for number, case in enumerate(cases[1:] or cases):
                branches = re.split(r"// (?:\[deprecated\] )?aten::.*", case)[1:]
                out_position = _first(r"if \(_r.isNone\((\d+)\)\) \{", case)
                calls.append(_torchgen_call(number, None, branches[0], body))
                if out_position:
                    calls.append(_torchgen_call(number, int(out_position), branches[1], body))
            overridable = _first(r"handle_torch_function\((?:_r, \w+, args, kwargs|self_), (.*)\);", body)
            functions[name] = Function(_signatures(body), _first(r"traceable=\*/(\w+)", body), overridable, calls)
    return functions


def _torchgen_call(number, out_position, code, body):
    formals = [re.search(r"\w+$", formal)[0] for formal in _split(_first(r"= \[\]\((.*)\) -> ", code))]
    owner, function, passed = re.search(r"no_gil;\s+(?:return )?(self\.|\w+::)(\w+)\((.*)\);", code).groups()
    call = re.sub(r"\.set_requires_grad\(_r.toBool\(\d+\)\)", "", _first(r"\};\s+(.*);", code))
    actuals = _first(r"dispatch_\w+\((.*)\)", call.removesuffix(")") if call.startswith("return wrap") else call)
    values = dict(zip(formals, _split(actuals), strict=True))
    if self_tensor := _first(r"auto self = (.*);", code):
        values["self"] = self_tensor
    if outs := _first(r"auto out = (.*);", code):
        values = {name: re.sub(r"^out\[", f"{outs}[", value) for name, value in values.items()}
    sources = tuple(values.get(name, name).removeprefix("_r.") for name in _split(passed) if name != "self")

    steps = set()
    options = None
    if "options = TensorOptions()" in code:
        names = ("dtype", "layout", "device", "pinned_memory", "requires_grad")
        reads = [_first(rf"\.{name}\(_r\.(.*)\)", code) for name in names]
        defaults = [_first(r"WithDefault\(\d+, (.*)\)", read) for read in reads[:3]]
        options = (*(int(_first(r"\((\d+)", read)) for read in reads), *defaults)
    if checked := re.search(r"check_out_type_matches\((.*?)\);", code, re.S):
        steps.add(("checks out", *re.findall(r"_r\.\w+\((\d+)", checked[1])))
    if position := _first(r"\.set_requires_grad\(_r.toBool\((\d+)", code):
        steps.add(f"sets requires_grad from {position}")
    if owner == "torch::":
        steps.add("makes a leaf")
    for word in ("initialize_device", "tensor_has_dispatch"):
        if word in code:
            steps.add(word)
    if "self_tensorlist = _r.args[0]" in code:
        steps.add("returns its list")

    variable = _first(r"wrap\((NamedTuple\d*),", code)
    named_tuple = _first(rf"{variable} = generated::(\w+)", body) if variable else None
    self_source = values["self"].removeprefix("_r.") if "self" in values else None
    function = function.replace("_symint", "")
    return Call(number, out_position, function, self_source, sources, named_tuple, options, frozenset(steps))


def our_functions(folder, pattern):
    functions = {}
    for text in _texts(folder, pattern):
        overridable = _first(r"return handle_torch_function\(r, self, args, kwargs, (.*)\);", text)
        for paragraph in text.split("\n\n"):
            name = _first(r"static PyObject\* THPVariable_(\w+)\(.*\{\n", paragraph)
            if name is None or "// aten::" not in paragraph:
                continue
            if "call_without_arguments" in paragraph:
                told = _first(r'call_without_arguments\(self, ("\w+")', paragraph)
                functions[name] = Function([], None, told, [_our_call(0, None, paragraph, paragraph)])
                continue
            assert f"signatures(signatures_of_{name}," in paragraph
            assert f">(run_{name}," in paragraph
            calls = []
            body = re.search(rf"run_{name}\(.*?\{{\n(.*?)\n\}}", paragraph, re.S)[1]
            cases = re.findall(r"^  if \(r.idx == (\d+)\) \{\n(.*?)\n  \}$", body, re.S | re.M)
            cases.append((len(cases), re.sub(r"^  if \(r.idx.*?\n  \}$", "", body, flags=re.S | re.M)))
            for number, case in cases:
                out = re.search(r"if \(!r.isNone\((\d+)\)\) \{\n(.*?)\n *\}$", case, re.S | re.M)
                calls.append(_our_call(int(number), None, case.replace(out[0], "") if out else case, case))
                if out:
                    calls.append(_our_call(int(number), int(out[1]), out[2], case))
            traceable = _first(r"traceable=\*/(\w+)", paragraph)
            functions[name] = Function(_signatures(paragraph), traceable, overridable, calls)
    return functions


def _our_call(number, out_position, code, case):
    schema = FunctionSchema.parse(_first(r"// aten::(.*)", code))
    helper, arguments = re.search(r"return (call\w*)\((.*)\);", code).groups()
    callee = rf"at::_ops::{schema.name.identifier}::call|\+\[\].*self\.{schema.kernel_name}\(\); \}}"
    before, after = re.split(callee, arguments)
    if helper == "call_without_arguments":
        after = "self" if before else ""

    sources = {}
    for argument, source in zip(schema.arguments, _split(after), strict=True):
        type = re.sub(r"\[\d+\]", "[]", argument.type.text)
        if position := _first(r"WithDefault<.*>\{(\d+)\}", source):
            source, type = position, type.removesuffix("?")
        if source.isdigit():
            source = f"{READERS.get(type) or READERS[type.removesuffix('?')] + 'Optional'}({source})"
        elif item := _first(r"&out.value\[(\d+)\]", source):
            count, position = re.search(r"read_outs<(\d+)>\(r, (\d+)\)", code).groups()
            source = f"tensorlist_n<{count}>({position})[{item}]"
        sources[argument.name] = re.sub(r"^at::Scalar\((.*)\)$", r"\1", source)
    for option in schema.tensor_options:
        assert sources[option.name] == f"options.{option.name}"
        sources[option.name] = "options" if option.name == "dtype" else None
    in_api_order = [sources[a.name] for a in schema.out + schema.inputs if a.name != "self" and sources[a.name]]

    steps = {word for word in ("initialize_device", "tensor_has_dispatch") if word in code}
    options = None
    if read := re.search(r"options = (read_\w+)\(r, (.*)\);", case):
        first, dtype, layout = [*_split(read[2]), None, None][:3]
        first = int(first)
        device = "torch::tensors::get_default_device()" if read[1] == "read_options" else None
        options = (*range(first, first + 5), dtype, layout, device) if schema.tensor_options else None
        assert before.startswith("r, options.requires_grad, ")
        steps.add("makes a leaf" if helper == "call_factory" else f"sets requires_grad from {first + 4}")
    check = r"r.tensor\((\d+)\), options.dtype, r.isNone\((\d+)\), options.layout, options.device, r.isNone\((\d+)\)"
    if checked := re.search(check, code):
        steps.add(("checks out", checked[1], str(first), checked[2], str(first + 1), str(first + 2), checked[3]))
    if helper == "call_and_return_list":
        steps.add("returns its list")
    named_tuple = _first(r"generated::(\w+)", arguments)
    function = schema.kernel_name.replace("_symint", "")
    self_source = sources.get("self")
    return Call(
        number, out_position, function, self_source, tuple(in_api_order), named_tuple, options, frozenset(steps)
    )
