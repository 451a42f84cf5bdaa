"""The ATen operators that the general rules do not describe."""

from __future__ import annotations

from collections.abc import Mapping

from torchgen_lib.model.operator import ATEN

# `bernoulli.p` is the functional form of `bernoulli_.float`, but with that form's default a call
# `bernoulli(x)` would be ambiguous.
DEFAULTS_FOR_GROUPING: Mapping[tuple[str, str, str], Mapping[str, str]] = {(ATEN, "bernoulli", "p"): {"p": "0.5"}}

# These are tagged `inplace_view` because they change sizes and strides, but are views of nothing.
NOT_VIEWS = frozenset((ATEN, name) for name in ("resize_", "resize_as_", "set_"))
