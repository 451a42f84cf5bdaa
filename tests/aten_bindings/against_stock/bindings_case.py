"""What the tests of a library of bindings share."""

import json
import tempfile
import unittest
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import side_by_side

# These environment variables tell the suite the library, which gives both sides the names to call; the file for our
# side's counts; and, if there is a limit, how many samples of an OpInfo entry to use.
LIBRARY = "BINDINGS_LIBRARY"
COUNTS = "BINDINGS_COUNTS"
SAMPLES = "BINDINGS_SAMPLES"


class Counts(NamedTuple):
    """What went through our code during the compared calls."""

    calls: dict[str, int]
    """The number of calls of each binding."""
    cases: dict[str, int]
    """The number of cases of each variant that called at least one binding."""
    nodes: dict[str, int]
    """The number of nodes that were read through each of our classes."""


def compare(library: Path, most_samples: int | None = None) -> tuple[side_by_side.Comparison, Counts]:
    with tempfile.NamedTemporaryFile() as counts:
        environment = {LIBRARY: str(library), COUNTS: counts.name}
        if most_samples:
            environment[SAMPLES] = str(most_samples)
        comparison = side_by_side.compare("bindings_suite", library, environment)
        return comparison, Counts(**json.load(counts))


class BindingsCase(unittest.TestCase):
    def assert_equals_stock(self, comparison: side_by_side.Comparison) -> None:
        print(comparison.summary())
        if comparison.mismatches:
            self.fail(comparison.explain())

    def assert_went_through_ours(self, counts: Counts, bindings: int, not_called: set[str]) -> None:
        """The library has at least this many bindings, and all were called but these."""
        print(f"{sum(counts.calls.values())} calls of {len(counts.calls)} bindings, in these cases: {counts.cases}")
        self.assertGreaterEqual(len(counts.calls), bindings)
        self.assertEqual({name for name, calls in counts.calls.items() if not calls}, not_called)

    def assert_floors(self, comparison: side_by_side.Comparison, counts: Counts, floors: Mapping[str, int]) -> None:
        """Each variant has its floor of cases that went through ours, and of results, or for wrong calls of errors."""
        returned = Counter(case.variant for case in comparison.returned)
        raised = Counter(case.variant for case in comparison.raised)
        for variant, floor in floors.items():
            outcomes = raised if variant in ("error input", "wrong call") else returned
            self.assertGreaterEqual(min(outcomes[variant], counts.cases.get(variant, 0)), floor, variant)
