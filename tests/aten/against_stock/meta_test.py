"""Checks the generated Meta kernels against stock PyTorch's C++ ones."""

from library_case import LibraryCase

# Floors at or a little under what torch 2.13 gives.
MIN_KERNELS = 738
MIN_KERNELS_REACHED = 660
MIN_RESULTS = {
    "OpInfo entry": 10_500,
    "functional": 3_000,
    "view": 120,
    "in-place": 1_300,
    "out= resized": 3_050,
    "out= strided": 3_050,
}


class MetaTest(LibraryCase):
    def test_our_kernels_displace_the_stock_ones(self) -> None:
        self.assert_displaces_stock({"RegisterMeta": MIN_KERNELS})

    def test_opinfo_equals_stock(self) -> None:
        comparison = self.compare("meta_suite", MIN_RESULTS)
        self.assert_reached("RegisterMeta", comparison.returned, MIN_KERNELS_REACHED)
