"""Checks a library of generated CPU kernels against stock PyTorch.

Usage: python cpu_test.py LIBRARY.so [unittest arguments]
"""

import sys
import unittest
from collections import Counter
from pathlib import Path, PurePosixPath

import add_suite
import debug_info
import registrations
import side_by_side
import torch

# The two headers in ATen/ops that PyTorch writes by hand, so the wheel's copies are the right ones.
HAND_WRITTEN = {"from_blob.h", "tensor.h"}
CAPABILITIES = ("DEFAULT", "AVX2", "AVX512")

# Floors at or a little under what torch 2.13 gives, so that comparing nothing, or nothing but errors, cannot pass.
MIN_OPERATOR_HEADERS = 240
MIN_KERNELS = 1067
MIN_ENTRIES = 702
# The other seven need CUDA, so both sides only raise.
MIN_ENTRIES_WITH_RESULTS = 695
MIN_RESULTS = {
    "functional": 28_000,
    "in-place": 1_400,
    "in-place strided": 1_400,
    "out= resized": 10_500,
    "out= strided": 10_500,
    "out= wider dtype": 2_350,
}
MIN_ERRORS = {"error input": 680, "out= narrower dtype": 10_000}


def is_generated(path: PurePosixPath) -> bool:
    """The wheel lies under external/ or site-packages/, and Bazel may link to it from bazel-out/."""
    if "bazel-out" not in path.parts:
        return False
    return {"external", "site-packages"}.isdisjoint(path.parts[path.parts.index("bazel-out") :])


class CpuTest(unittest.TestCase):
    library: Path

    def test_generated_headers_were_read(self) -> None:
        files = debug_info.source_files(self.library)
        bodies = {file for file in files if file.match("ATen/core/TensorBody.h")}
        operators = {file for file in files if file.match("ATen/ops/*.h") and file.name not in HAND_WRITTEN}
        print(f"headers: {len(bodies)} TensorBody.h and {len(operators)} in ATen/ops, among {len(files)} source files")
        self.assertEqual(sorted(str(file) for file in bodies | operators if not is_generated(file)), [])
        self.assertTrue(bodies, "TensorBody.h is not in the line tables")
        self.assertGreaterEqual(len({file.name for file in operators}), MIN_OPERATOR_HEADERS)

    def test_our_kernels_displace_the_stock_ones(self) -> None:
        loading = registrations.load(self.library)
        stock = {slot for slot, files in loading.before.items() if registrations.is_shard(files[0], "CPU")}
        print(f"dispatcher: stock has {len(stock)} generated CPU kernels; the library has {len(loading.changed())}")
        self.assertGreaterEqual(len(stock), MIN_KERNELS)
        self.assertEqual(sorted(stock - loading.changed()), [], "not registered")
        self.assertEqual(sorted(loading.changed() - stock), [], "registered, though stock has no such kernel")
        for slot in sorted(stock):
            active, *inactive = loading.after[slot]
            self.assertEqual(inactive, loading.before[slot], f"{slot}: the stock kernel must be the displaced one")
            self.assertTrue(registrations.is_shard(active, "CPU"), f"{slot}: {active} is active")
            self.assertTrue(is_generated(PurePosixPath(active)), f"{slot}: {active} is active")

    def test_add_ufunc_equals_stock(self) -> None:
        best = torch.backends.cpu.get_cpu_capability()
        for capability in CAPABILITIES:
            with self.subTest(capability):
                if CAPABILITIES.index(capability) > CAPABILITIES.index(best):
                    self.skipTest(f"this processor has no {capability}")
                comparison = side_by_side.compare(
                    "add_suite", self.library, {"ATEN_CPU_CAPABILITY": capability.lower()}
                )
                print(f"add on {capability}: {len(comparison.returned)} equal results")
                self.assert_no_mismatch(comparison)
                self.assertEqual({case.dtype for case in comparison.returned}, set(add_suite.DTYPES))
                self.assertEqual([case.variant for case in comparison.raised], ["unsupported"])

    def test_opinfo_equals_stock(self) -> None:
        comparison = side_by_side.compare("opinfo_suite", self.library)
        with_results = {case.operator for case in comparison.returned}
        entries = with_results | {case.operator for case in comparison.raised}
        print(f"OpInfo: {len(entries)} entries; only errors from {sorted(entries - with_results)}")
        print(comparison.summary())
        self.assert_no_mismatch(comparison)
        self.assertGreaterEqual(len(entries), MIN_ENTRIES)
        self.assertGreaterEqual(len(with_results), MIN_ENTRIES_WITH_RESULTS)
        for cases, floors in ((comparison.returned, MIN_RESULTS), (comparison.raised, MIN_ERRORS)):
            counts = Counter(case.variant for case in cases)
            for variant, floor in floors.items():
                self.assertGreaterEqual(counts[variant], floor, variant)

    def assert_no_mismatch(self, comparison: side_by_side.Comparison) -> None:
        if comparison.mismatches:
            self.fail(comparison.explain())


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    CpuTest.library = Path(sys.argv.pop(1)).resolve(strict=True)
    unittest.main(verbosity=2)
