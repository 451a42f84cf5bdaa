"""Checks the generated composite and BackendSelect kernels against stock PyTorch."""

import debug_info
import mutated_inputs
import torch
from library_case import LibraryCase

# Floors at or a little under what torch 2.13 gives. For each key: its kernels, and those that a direct call reaches.
MIN_KERNELS = {
    "CompositeImplicitAutograd": (743, 345),
    "CompositeImplicitAutogradNestedTensor": (5, 4),
    "CompositeExplicitAutograd": (1061, 560),
    "CompositeExplicitAutogradNonFunctional": (442, 400),
    "BackendSelect": (81, 30),
}
MIN_DERIVED_KERNELS = 550
MIN_RESULTS = {
    "OpInfo entry": 19_000,
    "functional": 6_700,
    "view": 500,
    "in-place": 1_400,
    "out= resized": 3_050,
    "out= strided": 3_050,
}


class CompositeTest(LibraryCase):
    def test_our_kernels_displace_the_stock_ones(self) -> None:
        self.assert_displaces_stock({f"Register{key}": count for key, (count, _) in MIN_KERNELS.items()})

    def test_derived_kernels_are_ours(self) -> None:
        """The wheel has the same symbols, so the library would link without the view copies and `autogen` forms."""
        names = {name.partition("(")[0] for name in debug_info.symbol_offsets(self.library)}
        kernels = {name for name in names if name.startswith("at::native::") and name.count("::") == 2}
        print(f"the library defines {len(kernels)} functions in at::native")
        self.assertLessEqual({"at::native::view_copy_symint", "at::native::_fused_adam_out"}, kernels)
        self.assertGreaterEqual(len(kernels), MIN_DERIVED_KERNELS)

    def test_opinfo_equals_stock(self) -> None:
        comparison = self.compare("composite_suite", MIN_RESULTS)
        for key, (_, floor) in MIN_KERNELS.items():
            self.assert_reached(f"Register{key}", (case for case in comparison.returned if case.dtype == key), floor)

    def test_out_forms_write_their_mutable_inputs(self) -> None:
        for example in mutated_inputs.examples():
            with self.subTest(example.out_form.name()):
                torch.testing.assert_close(example.program()(*example.args), example.expected(), rtol=0, atol=0)
