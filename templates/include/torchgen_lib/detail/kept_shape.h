#pragma once
// Holds a kernel to what its `results` implies: that a written argument keeps its sizes and strides.
// A compiled graph would go on reading the argument in its old shape.

#include <torchgen_lib/detail/tensors.h>

namespace torchgen_lib::described {

template <class Argument>
class KeptShape {
 public:
  explicit KeptShape(const Argument& argument) : argument_(argument), before_(shapes()) {}

  void check(const char* op, const char* name) const {
    TORCH_CHECK(
        shapes() == before_,
        op, " changed the sizes or strides of the argument '", name, "'. An operator with `results` can resize only ",
        "an out argument, to the shape that its entry gives. Mend the description or the kernel.");
  }

 private:
  using Numbers = c10::SmallVector<int64_t, 12>;

  Numbers shapes() const {
    Numbers numbers;
    const auto add = [&](const at::Tensor& tensor) {
      const bool is_traced = tensor.unsafeGetTensorImpl()->has_symbolic_sizes_strides();
      if (is_traced || tensor.layout() != at::kStrided || tensor.is_nested()) {
        return;
      }
      numbers.push_back(tensor.dim());
      for (int64_t dim = 0; dim < tensor.dim(); ++dim) {
        const bool has_stride = tensor.size(dim) > 1 && tensor.numel() > 0;
        numbers.append({tensor.size(dim), has_stride ? tensor.stride(dim) : 0});
      }
    };
    for_each_present(add, argument_);
    return numbers;
  }

  const Argument& argument_;
  Numbers before_;
};

} // namespace torchgen_lib::described
