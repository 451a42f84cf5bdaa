"""An output gives the same text from a slice as on the command line, and reads only the fields that it declares."""

import importlib
import pkgutil

import pytest

from tests.support.golden import EXPECTED, TESTS, generate, read_files
from torchgen_lib.emit.output import Task, TemplateOutput, TextOutput, render, writes_text
from torchgen_lib.emit.slices import Slice, UndeclaredRead, decode_slice, encode_slice
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import FunctionSchema

TAGGED = NativeFunction("myops", FunctionSchema.parse("f(Tensor self) -> Tensor"), tags=("pointwise",))


def through_a_slice(task):
    """Returns the task as a build action gets it. Alone in its slice, it has no field that another task declares."""
    [decoded] = decode_slice(encode_slice(Slice(task, ())), "source")
    return decoded


def outputs_of(product):
    package = importlib.import_module(f"torchgen_lib.{product}.outputs")
    found = set()
    for module in pkgutil.iter_modules(package.__path__, prefix=f"{package.__name__}."):
        for value in vars(importlib.import_module(module.name)).values():
            if isinstance(value, (TextOutput, TemplateOutput)):
                found.add(value)
    return found


@pytest.mark.parametrize("product", ["aten", "library"])
def test_every_output_gives_its_golden_text_from_a_slice_of_its_own(product, monkeypatch):
    rendered = set()

    def render_from_slices(tasks, *template_dir):
        tasks = [through_a_slice(task) for task in tasks]
        rendered.update(task.output for task in tasks)
        return render(tasks, *template_dir)

    monkeypatch.setattr(f"torchgen_lib.cli.{product}.render", render_from_slices)
    monkeypatch.setattr("torchgen_lib.cli.aten.render_in_parallel", render_from_slices)
    for command in sorted(TESTS.glob(f"{product}/golden/*/command")):
        assert generate(command.parent) == read_files(command.parent / EXPECTED)
    unreached = [f"{output.emit.__module__}.{output.emit.__name__}" for output in outputs_of(product) - rendered]
    assert unreached == [], "no golden case generates these outputs"


@writes_text({"tags", "device_guard"})
def declares_its_reads(task):
    return f"{task.content.tags} {task.content.device_guard}"


@writes_text({"tags"})
def forgets_a_field(task):
    return f"{task.content.tags} {task.content.device_guard}"


def test_a_declared_field_has_its_value_or_its_default():
    assert render([through_a_slice(Task("a", declares_its_reads, TAGGED))]) == {"a": "('pointwise',) True"}


def test_an_undeclared_field_raises_even_where_it_has_its_default():
    with pytest.raises(UndeclaredRead, match="`device_guard` of myops::f"):
        render([through_a_slice(Task("a", forgets_a_field, TAGGED))])


def test_content_that_a_slice_cannot_hold_is_refused():
    with pytest.raises(TypeError, match="cannot hold a dict"):
        through_a_slice(Task("a", declares_its_reads, {"f": TAGGED}))
