"""Calls of out= forms that also write their inputs. Stock's generated kernels get these wrong, so eager decides."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import overloads
import torch
from torch._ops import OpOverload
from torch.utils._pytree import tree_map_only

aten = torch.ops.aten


class Example(NamedTuple):
    out_form: OpOverload
    # A form with a hand-written CPU kernel. What it returns, or else leaves in its first argument, belongs in `out`.
    eager_form: OpOverload
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    def expected(self) -> tuple[Any, list[Any]]:
        """The inputs after a call of the out= form, and its `out` arguments."""
        args = _cloned(self.args)
        result = self.eager_form(*args, **self.kwargs)
        if self.eager_form._schema.name.endswith("_"):
            return (self.args[0], *args[1:]), [args[0]]
        return args, list(result)

    def program(self) -> Callable[..., tuple[Any, list[Any]]]:
        """A function of `args` that calls the out= form on clones of them, and returns what `expected` does."""
        names = [out.name for out in overloads.outs(self.out_form)]
        _, results = self.expected()

        def run(*args: Any) -> tuple[Any, list[Any]]:
            args = _cloned(args)
            outs = tree_map_only(torch.Tensor, lambda like: torch.zeros(like.shape, dtype=like.dtype), results)
            self.out_form(*args, **self.kwargs, **dict(zip(names, outs, strict=True)))
            return args, outs

        return run


def examples() -> Iterator[Example]:
    torch.manual_seed(0)
    norm = (torch.randn(4, 3, 2), *_randoms(4), True, 0.1, 1e-5)
    yield Example(aten._native_batch_norm_legit.out, aten._native_batch_norm_legit.default, norm, {})

    scale = (torch.tensor([8.0]), torch.tensor([1], dtype=torch.int32), torch.tensor([0.0]), 2.0, 0.5, 2)
    yield Example(aten._amp_update_scale.out, aten._amp_update_scale_.default, scale, {})

    unscale = ([torch.tensor([2.0, torch.inf])], torch.tensor([0.0]), torch.tensor([0.5]))
    check = "_amp_foreach_non_finite_check_and_unscale"
    yield Example(getattr(aten, check).out, getattr(aten, check + "_").default, unscale, {})

    adam = (*(_randoms(2) for _ in range(5)), [torch.tensor(1.0), torch.tensor(2.0)])
    rates = {"lr": 0.1, "beta1": 0.9, "beta2": 0.5, "weight_decay": 0.1, "eps": 1e-8}
    yield Example(aten._fused_adam.out, aten._fused_adam_.default, adam, rates | {"amsgrad": True, "maximize": False})


def _randoms(count: int) -> list[torch.Tensor]:
    return [torch.rand(3) for _ in range(count)]


def _cloned(args: tuple[Any, ...]) -> tuple[Any, ...]:
    return tree_map_only(torch.Tensor, torch.clone, args)
