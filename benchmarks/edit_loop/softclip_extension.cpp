// The quickstart's operator as PyTorch's tutorial would have it: one file, with no derivative.
#include <torch/extension.h>

at::Tensor softclip(const at::Tensor& self, double limit) {
  const auto input = self.contiguous();
  auto result = at::empty_like(input);
  AT_DISPATCH_FLOATING_TYPES(input.scalar_type(), "softclip", [&] {
    const auto* from = input.const_data_ptr<scalar_t>();
    auto* to = result.mutable_data_ptr<scalar_t>();
    for (int64_t i = 0; i < input.numel(); ++i) {
      to[i] = limit * std::tanh(from[i] / limit);
    }
  });
  return result;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  m.def("softclip", &softclip);
}
