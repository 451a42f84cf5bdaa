"""The shortcut for plain formulas passes none in which the lexer would find a fault."""

import random

from torchgen_lib.load import formula_syntax
from torchgen_lib.load.yaml.node import Mark, Node

PIECES = ["grad", "1", " ", "(", ")", "f(a, b)", "x[0]", "{}", *"[]{},.:+-*/<>=!&|?;@'\"\n", "::", "->", "é"]


def test_a_plain_formula_has_no_fault(monkeypatch):
    rng = random.Random(1)
    formulas = ["".join(rng.choices(PIECES, k=rng.randint(1, 6))) for _ in range(10_000)]
    plain = [formula for formula in formulas if formula_syntax._is_plainly_right(formula)]
    assert len(plain) > 300
    monkeypatch.setattr(formula_syntax, "_is_plainly_right", lambda formula: False)
    assert [formula for formula in plain if formula_syntax.syntax_fault(Node(formula, Mark(0, 0)))] == []
