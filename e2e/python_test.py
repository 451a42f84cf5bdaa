"""Calls the operators with the hub's torch."""

import unittest
from pathlib import Path

import myops
import torch


class OperatorTest(unittest.TestCase):
    def test_a_ufunc_and_its_gradient(self):
        x = torch.linspace(-2, 2, 100, requires_grad=True)
        cubes = myops.cube(x)
        cubes.sum().backward()
        torch.testing.assert_close(cubes, x**3)
        torch.testing.assert_close(x.grad, 3 * x**2)

    def test_a_kernel(self):
        self.assertEqual(myops.total(torch.tensor([1, 2, 3])).item(), 6)

    def test_the_process_has_one_torch(self):
        mappings = Path("/proc/self/maps").read_text().splitlines()
        files = {line.split(maxsplit=5)[5] for line in mappings if line.endswith("/libtorch_cpu.so")}
        self.assertEqual(len(files), 1, files)


if __name__ == "__main__":
    unittest.main()
