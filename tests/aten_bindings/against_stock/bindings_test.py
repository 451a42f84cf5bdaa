"""Checks all of the generated Python bindings against stock PyTorch.

Usage: python bindings_test.py LIBRARY.so SWAPPED.so [unittest arguments]
"""

import ctypes
import functools
import pickle
import sys
import unittest
from pathlib import Path
from types import BuiltinFunctionType, ModuleType
from typing import Any

import torch
from bindings_case import BindingsCase, compare
from method_tables import SUBMODULES, Library

# Floors a little under what torch 2.13 gives, so that comparing nothing, or nothing but errors, cannot pass.
MIN_BINDINGS = 1780
MIN_ENTRIES = 702
MIN_CASES = {
    "functional": 27_000,
    "out= resized": 10_000,
    "error input": 590,
    "method": 300,
    "__torch_function__": 650,
    "positional": 2_350,
    "keywords": 2_400,
    "deprecated": 50,
    "out=": 1_800,
    "symbolic": 390,
    "subclass": 4_300,
    "function mode": 2_400,
    "wrong call": 10_500,
}
# The first takes a Python function, and the others return addresses.
NOT_CALLED = {"Tensor.apply_", "Tensor.const_data_ptr", "Tensor.data_ptr"}
MIN_NODE_CLASSES = 640
MIN_NODE_CLASSES_READ = 490
MIN_RETURN_TYPES = 80
MIN_VIEW_METAS = 40

# Each makes a chain of views of a tensor with the shape (2, 3, 4).
VIEWS = [
    lambda x: x.view(6, 4).t(),
    lambda x: x[1, 1:, ::2],
    lambda x: x.permute(2, 0, 1).unsqueeze(1).squeeze(1),
    lambda x: x.transpose(0, 2).diagonal(1, 0, 1),
    lambda x: x.split(2, 2)[1].unbind(1)[2],
    lambda x: x.split([1, 3], 2)[0].expand(2, 3, 5),
    lambda x: x.as_strided((2, 2), (3, 1), 5),
    lambda x: x.unfold(2, 2, 1).view(torch.int32),
]


@functools.cache
def _load(path: Path) -> Library:
    return Library(path)


def _classes(module: ModuleType) -> dict[str, type]:
    return {name: value for name, value in vars(module).items() if isinstance(value, type) and name != "__loader__"}


def _attributes(kind: type) -> dict[str, str]:
    return {name: type(value).__name__ for name, value in vars(kind).items()}


class CallTest(BindingsCase):
    library: Path
    swapped: Path

    def test_calls_equal_stock(self) -> None:
        comparison, counts = compare(self.library)
        self.assert_equals_stock(comparison)
        self.assert_went_through_ours(counts, MIN_BINDINGS, NOT_CALLED)
        self.assert_floors(comparison, counts, MIN_CASES)
        entries = {case.operator for case in comparison.returned + comparison.raised if case.variant == "functional"}
        self.assertGreaterEqual(len(entries), MIN_ENTRIES)
        print(f"{sum(counts.nodes.values())} nodes were read through {len(counts.nodes)} of our classes")
        self.assertGreaterEqual(len(counts.nodes), MIN_NODE_CLASSES_READ)

    def test_a_wrong_order_of_arguments_is_found(self) -> None:
        comparison, _ = compare(self.swapped, most_samples=4)
        # The first is OpInfo's entry, whose values differ. The second is the binding, which passes other arguments.
        self.assertEqual({case.operator for case in comparison.mismatches}, {"special.zeta", "_special.special_zeta"})
        with self.assertRaisesRegex(AssertionError, "cases differ"):
            self.assert_equals_stock(comparison)


class ClassTest(unittest.TestCase):
    """Adds our classes to this process, where nothing else depends on the wheel's."""

    def setUp(self) -> None:
        self.library = _load(CallTest.library)

    def add(self, entry_point: str, name: str, replaced: list[type]) -> ModuleType:
        for kind in replaced:
            self.library.native.forget_class(ctypes.py_object(kind))
        module = ModuleType(name)
        getattr(self.library.native, entry_point)(ctypes.py_object(module))
        return module

    def test_no_function_of_a_submodule_is_missing(self) -> None:
        for owner in SUBMODULES:
            stock = vars(getattr(torch._C, owner))
            expected = {name for name, value in stock.items() if isinstance(value, BuiltinFunctionType)}
            self.assertEqual({each.name for each in self.library.bindings if each.owner == owner}, expected)

    def test_return_types(self) -> None:
        ours, stock = _classes(self.library.module._return_types), _classes(torch._C._return_types)
        self.assertEqual(ours.keys(), stock.keys())
        self.assertGreaterEqual(len(ours), MIN_RETURN_TYPES)
        for name, kind in ours.items():
            self.assertIsNot(kind, stock[name])
            self.assertEqual(_attributes(kind), _attributes(stock[name]))
            self.assertEqual(kind.__match_args__, stock[name].__match_args__)
            fields = range(kind.n_fields)
            self.assertEqual(repr(kind(fields)), repr(stock[name](fields)))

    def test_node_classes(self) -> None:
        ours = _classes(self.add("add_node_classes", "torch._C._functions", []))
        stock = _classes(torch._C._functions)
        self.assertGreaterEqual(len(ours), MIN_NODE_CLASSES)
        self.assertEqual([name for name in stock.keys() - ours.keys() if name[-1].isdigit()], [])
        for name, kind in ours.items():
            self.assertEqual(_attributes(kind), _attributes(stock[name]), name)
        self.assertIs(type(torch.ones(1, requires_grad=True).sin().grad_fn), ours["SinBackward0"])

    def test_tags(self) -> None:
        stock = {name: int(tag) for name, tag in torch.Tag.__members__.items()}
        ours = self.add("add_tag_enum", "torch._C", [torch.Tag]).Tag
        self.assertEqual({name: int(tag) for name, tag in ours.__members__.items()}, stock)
        _, _, tags = torch._C._get_operation_overload("aten::add", "Tensor")
        self.assertIn(ours.pointwise, tags)
        self.assertEqual({type(tag) for tag in tags}, {ours})

    def test_view_metas(self) -> None:
        functionalization = torch._C._functionalization
        base = functionalization.ViewMeta
        stock = {name: kind for name, kind in _classes(functionalization).items() if kind.__base__ is base}
        # These two are written by hand.
        del stock["resize__ViewMeta"], stock["_unsafe_view_ViewMeta"]
        expected = [[_state(meta) for meta in _view_metas(view)] for view in VIEWS]

        module = self.add("add_view_meta_classes", "our_view_metas", list(stock.values()))
        sys.modules[module.__name__] = module  # pickle finds a class through its module.
        ours = _classes(module)
        self.assertEqual(ours.keys(), stock.keys())
        self.assertGreaterEqual(len(ours), MIN_VIEW_METAS)
        tensor = torch.arange(24.0).view(2, 3, 4)
        for view, states in zip(VIEWS, expected, strict=True):
            metas = pickle.loads(pickle.dumps(_view_metas(view)))
            self.assertEqual([type(meta) for meta in metas], [ours[name] for name, _ in states])
            self.assertEqual([_state(meta) for meta in metas], states)
            self.assertTrue(torch.equal(functionalization.apply_view_meta_sequence(tensor, metas), view(tensor)))


def _view_metas(view: Any) -> list[Any]:
    result = view(torch._to_functional_tensor(torch.zeros(2, 3, 4)))
    return torch._C._functionalization.get_view_meta_sequence(result)


def _state(meta: Any) -> tuple[str, str]:
    return type(meta).__name__, repr(meta.as_tuple())


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    CallTest.library, CallTest.swapped = (Path(sys.argv.pop(1)).resolve(strict=True) for _ in range(2))
    unittest.main(verbosity=2)
