"""Checks the generated Functionalize kernels and view records against stock PyTorch."""

import mutated_inputs
import torch
from functionalize_suite import REMOVALS
from library_case import LibraryCase

# Floors at or a little under what torch 2.13 gives.
MIN_KERNELS = 1323
MIN_KERNELS_REACHED = 890
MIN_RESULTS = {
    "OpInfo entry": 19_000,
    "view": 840,
    "in-place": 1_250,
    "out= resized": 3_200,
    "out= strided": 3_200,
    "graph": 1_770,
    "equals eager": 8_400,
}
# The only operators with each finding. Stock has the same ones, since no case may differ.
EXCEPTIONS = {
    # The functional forms of these are composite, and decompose below the Functionalize key.
    "mutation left": {"linear.out"},
    "view left": {"adaptive_avg_pool1d.out", "avg_pool1d.out", "linear.out"},
    # Some samples only: an empty or strided `out`, or a write through overlapping windows.
    "unlike eager": {"binary_cross_entropy.out", "binary_cross_entropy_backward.grad_input", "stack.out", "unfold"},
}


class FunctionalizeTest(LibraryCase):
    def test_our_kernels_displace_the_stock_ones(self) -> None:
        self.assert_displaces_stock({"RegisterFunctionalization": MIN_KERNELS})

    def test_opinfo_equals_stock(self) -> None:
        comparison = self.compare("functionalize_suite", MIN_RESULTS)
        self.assert_reached("RegisterFunctionalization", comparison.returned, MIN_KERNELS_REACHED)
        for finding, expected in EXCEPTIONS.items():
            found = {case.operator.removeprefix("aten::") for case in comparison.returned if case.variant == finding}
            self.assertEqual(found, expected, finding)

    def test_out_forms_write_their_mutable_inputs(self) -> None:
        for example in mutated_inputs.examples():
            for remove in REMOVALS:
                with self.subTest(example.out_form.name(), remove=remove):
                    result = torch.func.functionalize(example.program(), remove=remove)(*example.args)
                    torch.testing.assert_close(result, example.expected(), rtol=0, atol=0)
