"""The statements of a kernel that give its outputs their tangents."""

from __future__ import annotations

from collections.abc import Iterator

from torchgen_lib.aten_autograd.context import Kernel, for_each_item
from torchgen_lib.aten_autograd.history import ORIGINAL
from torchgen_lib.emit.text import block, tuple_parts
from torchgen_lib.model.derivative import Tangent, is_foreach, outputs_of, tangent_expression
from torchgen_lib.model.formula import renamed, variable_names


class Tangents:
    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel
        self._info = info = kernel.info
        self._formulas = {tangent: tangent_expression(info, tangent) for tangent in info.tangents}
        self._of_lists = is_foreach(info.function)
        """Whether a formula is for one item of each list."""
        self._borrowed = kernel.inplace and not info.function.func.name.inplace
        """Whether the formula is the functional form's, and so makes a new tangent from the old `self`."""
        read = {name for text in self._formulas.values() for name in variable_names(text)}
        originals = {"self_p"} if self._borrowed else {f"{ORIGINAL}_p", f"{ORIGINAL}_t"}
        self.reads_original = kernel.inplace and not read.isdisjoint(originals)

    def checks(self) -> list[str]:
        """The lists of a foreach operator are walked together, whether or not its kernel would take them."""
        lists = [a.name for a in self._kernel.function.func.tensors if a.type.is_list]
        if not (self._formulas and is_foreach(self._kernel.function)):
            return []
        return [f"check_same_length({lists[0]}, {name});" for name in lists[1:]]

    def copy_original(self) -> list[str]:
        if not self.reads_original:
            return []
        copy = f"copy_once({self._kernel.variable(ORIGINAL)}, {self._tensor('self')});"
        return [f"if ({self._is_dual(text)}) {copy}" for text in self._formulas.values()]

    def after_call(self) -> list[str]:
        """Every tangent is computed before any is set, so that no formula sees a dual output."""
        kernel = self._kernel
        declarations, computing, setting = [], [], []
        is_listed = self._of_lists or kernel.by_item
        items = "self" if kernel.by_item else kernel.call.result
        for number, tangent in enumerate(self._formulas):
            name = kernel.call.local(f"tangent_{number}")
            declarations.append(
                f"std::vector<Tensor> {name}({items}.size());" if is_listed else f"{self._type(tangent)} {name};"
            )
            name += "[i]" * is_listed
            computing += self._computation(tangent, name)
            for output, value in zip(self._outputs(tangent), tuple_parts(name, len(tangent.outputs)), strict=True):
                setting.append(f"set_tangent({output}, {value}, /*is_inplace=*/{str(kernel.inplace).lower()});")
        if is_listed:
            return declarations + for_each_item(computing, items) + for_each_item(setting, items)
        return declarations + computing + setting

    def _type(self, tangent: Tangent) -> str:
        outputs = outputs_of(self._info.function)
        types = ["std::vector<Tensor>" if outputs[i].type.is_list else "Tensor" for i in tangent.outputs]
        return types[0] if len(types) == 1 else f"std::tuple<{', '.join(types)}>"

    def _outputs(self, tangent: Tangent) -> list[str]:
        if self._kernel.inplace:
            return [self._tensor("self")]
        return [self._kernel.call.outputs[position] + "[i]" * self._of_lists for position in tangent.outputs]

    def _tensor(self, name: str) -> str:
        is_item = self._of_lists and any(a.name == name and a.type.is_list for a in self._info.function.func.inputs)
        return f"{name}[i]" if is_item else self._kernel.values.get(name, name)

    def _is_dual(self, text: str) -> str:
        """A formula that names no tangent takes them from a list itself."""
        read = variable_names(text)
        names = [name for name in self._kernel.edges if f"{name}_t" in read] or self._kernel.edges
        return self._kernel.where_differentiable(f"has_tangent({', '.join(map(self._tensor, names))})")

    def _computation(self, tangent: Tangent, result: str) -> list[str]:
        text = self._formulas[tangent]
        read = variable_names(text)
        condition = self._is_dual(text)
        if self._type(tangent) == "Tensor":
            condition += f" && {self._outputs(tangent)[0]}.defined()"
        locals = [f"auto {name} = {value};" for name, value in self._variables() if name in read]
        values = dict(self._kernel.values)
        if self._kernel.inplace:
            del values["result"]
        elif self._of_lists and "result[" not in text:
            values["result"] += "[i]"
        text = renamed(text, values) + "\n" * ("//" in text)
        value = f"written_over_tangent({self._tensor('self')}, {text})" if self._borrowed else text
        return block(f"if ({condition})", [*locals, f"{result} = {value};"])

    def _variables(self) -> Iterator[tuple[str, str]]:
        for name in (a.name for a in self._info.function.func.tensors):
            if name == "self" and self._kernel.inplace:
                yield from self._written_variables()
            else:
                yield f"{name}_p", f"toNonOptPrimal({self._tensor(name)})"
                yield f"{name}_t", f"tangent_or_zeros({self._tensor(name)})"

    def _written_variables(self) -> Iterator[tuple[str, str]]:
        written, original = self._tensor("self"), self._kernel.variable(ORIGINAL)
        yield "result", f"toNonOptPrimal({written})"
        if self.reads_original:
            yield f"{ORIGINAL}_p", f"toNonOptPrimal({original})"
            yield f"{ORIGINAL}_t", f"tangent_or_zeros({original})"
        if self._borrowed and self.reads_original:
            yield "self_p", f"toNonOptPrimal({original})"
            yield "self_t", f"tangent_or_zeros({original})"
        else:
            yield "self_t", f"{'tangent_to_read' if self._borrowed else 'tangent_to_write'}({written})"
