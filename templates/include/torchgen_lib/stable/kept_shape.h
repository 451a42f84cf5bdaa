#pragma once
// Raises if a kernel changes the sizes or strides of a written argument, as detail/kept_shape.h does without the stable
// ABI. It always checks, since a stable kernel cannot tell whether a graph relies on them.

#include <torchgen_lib/stable/tensors.h>

#pragma GCC visibility push(hidden)

namespace torchgen_lib::stable {

template <class Argument>
class KeptShape {
 public:
  explicit KeptShape(const Argument& argument) : argument_(argument), before_(shapes()) {}

  void check(const char* op, const char* name) const {
    if (shapes() != before_) {
      stable::fail(
          op, " changed the sizes or strides of the argument '", name, "', which a compiled graph would not notice. ",
          "Pass a tensor of the final shape, or make it an out argument and give that shape under `results`.");
    }
  }

 private:
  using Numbers = std::vector<int64_t>;

  Numbers shapes() const {
    Numbers numbers;
    numbers.reserve(16);
    stable::for_each_tensor(argument_, [&](const Tensor& tensor) {
      if (is_strided(tensor) && !is_meta(tensor)) {
        const auto sizes = tensor.sizes(), strides = tensor.strides();
        const bool is_empty = tensor.numel() == 0;
        numbers.push_back(static_cast<int64_t>(sizes.size()));
        for (std::size_t dim = 0; dim < sizes.size(); ++dim) {
          numbers.insert(numbers.end(), {sizes[dim], sizes[dim] > 1 && !is_empty ? strides[dim] : 0});
        }
      }
    });
    return numbers;
  }

  const Argument& argument_;
  Numbers before_;
};

} // namespace torchgen_lib::stable

#pragma GCC visibility pop
