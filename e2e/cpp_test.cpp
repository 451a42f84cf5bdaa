// Calls the operators from a program that has no Python.

#include <ATen/ops/full.h>

#include <iostream>

#include "ops.h"

int main() {
  const at::Tensor x = at::full({100}, 2.0).requires_grad_();
  const at::Tensor cubes = myops::cube(x);
  cubes.sum().backward();

  const float total = myops::total(cubes.detach()).item<float>();
  const float gradient = x.grad()[0].item<float>();
  std::cout << "total " << total << ", gradient " << gradient << "\n";
  return total == 800 && gradient == 12 ? 0 : 1;
}
