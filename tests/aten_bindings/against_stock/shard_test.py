"""Checks one shard of the `torch` functions against stock PyTorch.

Usage: python shard_test.py LIBRARY.so [unittest arguments]
"""

import sys
import unittest
from pathlib import Path

from bindings_case import BindingsCase, compare

SAMPLES = 4
# Floors a little under what torch 2.13 gives, so that comparing nothing, or nothing but errors, cannot pass.
MIN_BINDINGS = 300
MIN_CASES = {
    "functional": 800,
    "out= resized": 400,
    "error input": 130,
    "__torch_function__": 430,
    "positional": 390,
    "keywords": 400,
    "deprecated": 9,
    "out=": 320,
    "symbolic": 80,
    "subclass": 820,
    "function mode": 400,
    "wrong call": 2_250,
}


class ShardTest(BindingsCase):
    library: Path

    def test_calls_equal_stock(self) -> None:
        comparison, counts = compare(self.library, SAMPLES)
        self.assert_equals_stock(comparison)
        self.assert_went_through_ours(counts, MIN_BINDINGS, not_called=set())
        self.assert_floors(comparison, counts, MIN_CASES)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    ShardTest.library = Path(sys.argv.pop(1)).resolve(strict=True)
    unittest.main(verbosity=2)
