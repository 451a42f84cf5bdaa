"""Checks the generated autograd and tracer kernels, and the backward nodes, against stock PyTorch's."""

import subprocess
from pathlib import Path

import torch
from library_case import LibraryCase

# Floors at or a little under what torch 2.13 gives.
MIN_KERNELS = {"VariableType": 2_385, "ADInplaceOrViewType": 1_093, "TraceType": 3_086}
MIN_RESULTS = {
    "after a write": 17_900,
    "compiled": 880,
    "gradient": 8_600,
    "gradient of one": 7_400,
    "gradient of tangent": 7_800,
    "graph": 9_500,
    "node": 540,
    "of views": 8_600,
    "second gradient": 8_500,
    "tangent": 8_800,
    "tangent of one": 6_600,
    "trace": 2_700,
    "view replay": 490,
    "written view": 1_700,
}
MIN_ERRORS = {"after a write": 15_600, "backward twice": 6_900, "of leaves": 1_800, "written view": 2_200}


def _node_methods(library: Path, option: str) -> set[str]:
    listing = subprocess.run(["nm", "--dynamic", option, library], check=True, stdout=subprocess.PIPE, text=True).stdout
    names = [line.split()[-1] for line in listing.splitlines()]
    return {name for name in names if name.startswith("_ZN5torch8autograd9generated") and "5applyE" in name}


class AutogradTest(LibraryCase):
    def test_our_kernels_displace_the_stock_ones(self) -> None:
        self.assert_displaces_stock(MIN_KERNELS)

    def test_the_nodes_are_ours(self) -> None:
        """The library is linked so that its own definitions come before the wheel's."""
        stock = _node_methods(Path(torch.__file__).parent / "lib" / "libtorch_cpu.so", "--defined-only")
        self.assertGreater(len(stock), 700)
        self.assertEqual(sorted(stock - _node_methods(self.library, "--defined-only")), [])

    def test_opinfo_equals_stock(self) -> None:
        comparison = self.compare("autograd_suite", MIN_RESULTS)
        for variant, floor in MIN_ERRORS.items():
            self.assertGreaterEqual(sum(case.variant == variant for case in comparison.raised), floor, variant)

    def test_a_freed_list_of_scalars_is_not_read(self) -> None:
        start, end = torch.rand(2, 3, requires_grad=True)
        (between,) = torch._foreach_lerp([start], [end], [0.25])
        between.sum().backward()
        with self.assertRaisesRegex(RuntimeError, "backward through the graph a second time"):
            between.sum().backward()
