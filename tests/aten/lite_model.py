"""Saves a model for the lite interpreter, or runs it through a library of our unboxing. test_mobile.py runs this.

Usage: python lite_model.py save MODEL
       python lite_model.py check MODEL LIBRARY OPERATOR...
"""

import sys

import torch
from torch.jit.mobile import _export_operator_list, _load_for_lite_interpreter


class Model(torch.nn.Module):
    def forward(self, x: torch.Tensor, rows: torch.Tensor):
        written = torch.ones([3, 4], dtype=torch.float32, device=x.device)
        torch.sub(x, torch.mul(x, x), out=written)  # The interpreter must put the default of `alpha` before `out`.
        values, places = torch.sort(x, dim=0, descending=True)
        image = torch.reshape(x, [1, 1, 3, 4])
        return [
            written.add_(x, alpha=2),
            values,
            places,
            torch.cat([x, written], 1),
            x[rows],
            torch.sum(x, [1], keepdim=True),
            torch.clamp(x, max=0.25),
            torch.div(x, written, rounding_mode="floor"),
            torch.max_pool2d(image, [2, 2]),
            torch.conv2d(image, image),
            torch.ops.aten.upsample_nearest2d(image, None, [2.0, 1.0]),
            torch.ops.aten.upsample_nearest2d(image, [5, 6], None),
            torch.split(x, 3, 1)[1],
        ]


def schema_of(name):
    base, _, overload = name.partition(".")
    (schema,) = [each for each in torch._C._jit_get_schemas_for_operator(base) if each.overload_name == overload]
    return schema


def what_the_interpreter_reads(schema):
    arguments = [(a.name, a.is_out, a.has_default_value(), repr(a.default_value)) for a in schema.arguments]
    return arguments, [result.name for result in schema.returns]


def save(path):
    torch.jit.script(Model())._save_for_lite_interpreter(path)
    print(*_export_operator_list(_load_for_lite_interpreter(path)))


def check(path, library, *names):
    inputs = torch.randn(3, 4, generator=torch.Generator().manual_seed(0)), torch.tensor([2, 0])
    expected = Model()(*inputs)
    stock = {name: what_the_interpreter_reads(schema_of(name)) for name in names}

    torch.ops.load_library(library)
    for name in names:
        schema = schema_of(name)
        assert {str(argument.type) for argument in schema.arguments} <= {"Tensor"}, f"{name} is not ours"
        assert what_the_interpreter_reads(schema) == stock[name], (what_the_interpreter_reads(schema), stock[name])

    model = _load_for_lite_interpreter(path)
    with torch.autograd.profiler.profile() as profile:
        results = model(*inputs)
    torch.testing.assert_close(results, expected, rtol=0, atol=0)
    # The dispatcher records `aten::sort`, and only the unboxing records `sort`.
    recorded = {event.name for event in profile.function_events}
    called = {name.removeprefix("aten::").partition(".")[0] for name in _export_operator_list(model) if name in names}
    assert len(called) > 12 and called <= recorded, called - recorded


if __name__ == "__main__":
    {"save": save, "check": check}[sys.argv[1]](*sys.argv[2:])
