"""What the tests of each key's library share."""

import functools
import re
import unittest
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

import registrations
import side_by_side
from cpu_test import is_generated
from recorder import Case


@functools.cache
def _load(library: Path) -> registrations.Loading:
    return registrations.load(library)


class LibraryCase(unittest.TestCase):
    """Has the library loaded into this process."""

    library: Path

    def setUp(self) -> None:
        self.loading = _load(self.library)

    def assert_displaces_stock(self, floors: Mapping[str, int]) -> None:
        """The library registers just what stock's files of these names do, and each of its kernels is active."""
        expected = set()
        for stem, floor in floors.items():
            slots = self.stock_slots(stem)
            print(f"dispatcher: stock's {stem} has {len(slots)} kernels")
            self.assertGreaterEqual(len(slots), floor, stem)
            self.assertEqual(sorted(slots - self.loading.changed()), [], "not registered")
            for slot in sorted(slots):
                active, *inactive = self.loading.after[slot]
                self.assertEqual(inactive, self.loading.before[slot], f"{slot}: stock's kernels must be displaced")
                self.assertTrue(_has_stem(active, stem), f"{slot}: {active} is active")
                self.assertTrue(is_generated(PurePosixPath(active)), f"{slot}: {active} is active")
            expected |= slots
        self.assertEqual(sorted(self.loading.changed() - expected), [], "registered, though stock has no such kernel")

    def stock_slots(self, stem: str) -> set[tuple[str, str]]:
        return {slot for slot, files in self.loading.before.items() if any(_has_stem(file, stem) for file in files)}

    def compare(self, suite: str, floors: Mapping[str, int]) -> side_by_side.Comparison:
        """Requires that no case differs from stock, and that each variant has its floor of equal results."""
        comparison = side_by_side.compare(suite, self.library)
        print(comparison.summary())
        if comparison.mismatches:
            self.fail(comparison.explain())
        counts = Counter(case.variant for case in comparison.returned)
        for variant, floor in floors.items():
            self.assertGreaterEqual(counts[variant], floor, variant)
        return comparison

    def assert_reached(self, stem: str, cases: Iterable[Case], floor: int) -> None:
        kernels = {operator for operator, _ in self.stock_slots(stem)}
        reached = kernels & {case.operator for case in cases}
        print(f"{stem}: {len(reached)} of {len(kernels)} kernels gave a result when called directly")
        self.assertGreaterEqual(len(reached), floor, stem)


def _has_stem(file: str, stem: str) -> bool:
    return re.fullmatch(rf"{stem}(_\d+)?\.cpp", Path(file).name) is not None
