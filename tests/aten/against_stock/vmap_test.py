"""Runs batch rules that are registered through the generated plumbing, and compares them with a loop."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from library_case import LibraryCase
from torch.utils._pytree import tree_map

OPERATORS = ("_assert_async", "clamp.Tensor", "frexp.Tensor", "mul_.Tensor", "stack", "unbind.int")


class VmapTest(LibraryCase):
    def setUp(self) -> None:
        super().setUp()
        torch._C._functorch._set_vmap_fallback_enabled(False)
        torch.manual_seed(0)
        # All sizes differ, so that a batch dimension in the wrong place cannot pass.
        self.first, self.second, self.last = torch.randn(4, 2, 3), torch.randn(2, 4, 3), torch.randn(2, 3, 4)
        torch.ops.batch_rules.take_calls()

    def test_our_rules_are_the_active_ones(self) -> None:
        changed = {slot for slot in self.loading.changed() if slot[0] != "batch_rules::take_calls"}
        self.assertEqual(changed, {(f"aten::{name}", "FuncTorchBatched") for name in OPERATORS})
        for slot in changed:
            self.assertEqual(Path(self.loading.after[slot][0]).name, "batch_rules.cpp")

    def test_the_fallback_is_disabled(self) -> None:
        with self.assertRaisesRegex(RuntimeError, "fallback"):
            torch.vmap(torch.histc)(self.first)

    def test_optional_tensors(self) -> None:
        self.check(torch.clamp, (self.first, self.second, self.last), (0, 1, 2), "clamp 0 1 2")
        self.check(torch.clamp, (self.last, None, self.second), (2, None, 1), "clamp 2 - 1")
        self.check(torch.clamp, (self.first[0], self.second), (None, 1), "clamp - 1 -")

    def test_in_place(self) -> None:
        def multiply(left: torch.Tensor, right: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
            return torch.ops.aten.mul_.Tensor(left, right), left

        self.check(multiply, (self.second, self.last), (1, 2), "mul_ 1 2")

    def test_no_return(self) -> None:
        def checked(value: torch.Tensor) -> torch.Tensor:
            torch._assert_async(value)
            return value

        self.check(checked, (torch.ones(1, 4),), (1,), "_assert_async 1")
        with self.assertRaisesRegex(RuntimeError, "nonzero"):
            torch.vmap(checked)(torch.tensor([1, 0]))

    def test_list_returned(self) -> None:
        self.check(lambda value: value.unbind(1), (self.second,), (1,), "unbind 1")

    def test_list_taken(self) -> None:
        self.check(lambda *values: torch.stack(values, 1), (self.second, self.last), (1, 2), "stack 1", "stack 2")

    def test_several_returns(self) -> None:
        self.check(lambda value: tuple(value.frexp()), (self.last,), (2,), "frexp 2")

    def test_a_level_with_nothing_batched_is_passed_over(self) -> None:
        def outer(value: torch.Tensor) -> torch.Tensor:
            return torch.vmap(lambda scale: value.clamp(self.first[0]) * scale)(torch.arange(5.0))

        self.check(outer, (self.second,), (1,), "clamp 1 - -")

    def test_each_level_runs_the_rule(self) -> None:
        self.check(torch.vmap(lambda value: value.frexp()[0]), (self.first,), (0,), "frexp 0", "frexp 0")

    def test_an_escaped_tensor_is_refused(self) -> None:
        escaped: list[torch.Tensor] = []
        torch.vmap(lambda value: escaped.append(value) or value)(self.first)
        with self.assertRaisesRegex(RuntimeError, "aten::frexp.Tensor got a batched tensor outside of vmap"):
            escaped[0].frexp()

    def check(self, function: Callable[..., Any], args: tuple, dims: tuple, *calls: str) -> None:
        """`calls` are the rules that must run, each with the batch dimensions that it must be given."""
        pairs = list(zip(args, dims, strict=True))
        rows = [function(*(a if dim is None else a.select(dim, i).clone() for a, dim in pairs)) for i in range(4)]
        torch.ops.batch_rules.take_calls()
        result = torch.vmap(function, dims)(*args)
        self.assertEqual(torch.ops.batch_rules.take_calls(), list(calls))
        torch.testing.assert_close(result, tree_map(lambda *parts: torch.stack(parts), *rows), rtol=0, atol=0)
