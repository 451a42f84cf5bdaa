// `quickstart LIMIT X...` prints softclip of each X and its gradient, in float and then in double.

#include <ATen/ops/tensor.h>

#include <cstdio>
#include <string>
#include <vector>

#include "softclip.h"

int main(int argc, char** argv) {
  const double limit = std::stod(argv[1]);
  std::vector<double> numbers;
  for (int i = 2; i < argc; ++i) {
    numbers.push_back(std::stod(argv[i]));
  }
  for (const auto dtype : {at::kFloat, at::kDouble}) {
    const at::Tensor x = at::tensor(numbers).to(dtype).requires_grad_();
    const at::Tensor y = myops::softclip(x, limit);
    y.sum().backward();
    for (int64_t i = 0; i < x.numel(); ++i) {
      std::printf("%.17g %.17g\n", y[i].item<double>(), x.grad()[i].item<double>());
    }
  }
}
