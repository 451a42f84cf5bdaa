#pragma once
// Raises if a kernel changes the sizes or strides of a written argument, where a generated Meta kernel says that it
// keeps them. A compiled graph would go on reading the argument in its old shape.

#include <torchgen_lib/detail/boxed.h>
#include <torchgen_lib/detail/tensors.h>

#include <atomic>

namespace torchgen_lib {

// An operator without `results` has promised nothing, so it may resize its arguments until a graph relies on them.
template <TypeText op>
inline std::atomic<bool> has_been_traced = false;

// The Meta kernel calls this. Unlike a plain meta tensor, a fake one is dispatched to Python.
template <TypeText op, class... Written>
void note_tracing(const Written&... written) {
  if (any_tensor([](const at::Tensor& tensor) { return tensor.key_set().has(c10::DispatchKey::Python); }, written...)) {
    has_been_traced<op> = true;
  }
}

template <class Argument>
class KeptShape {
 public:
  C10_ALWAYS_INLINE explicit KeptShape(const Argument& argument, bool applies = true) : argument_(argument) {
    if (applies) {
      before_ = shapes();
    }
  }

  C10_ALWAYS_INLINE void check(const char* op, const char* name) const {
    if (before_) {
      compare(op, name);
    }
  }

 private:
  using Numbers = c10::SmallVector<int64_t, 12>;

  C10_NOINLINE void compare(const char* op, const char* name) const {
    TORCH_CHECK(
        shapes() == *before_,
        op, " changed the sizes or strides of the argument '", name, "', which a compiled graph would not notice. ",
        "Pass a tensor of the final shape, or make it an out argument and give that shape under `results`.");
  }

  C10_NOINLINE Numbers shapes() const {
    Numbers numbers;
    const auto add = [&](const at::Tensor& tensor) {
      const bool is_symbolic = tensor.unsafeGetTensorImpl()->has_symbolic_sizes_strides();
      if (is_symbolic || tensor.layout() != at::kStrided || tensor.is_nested()) {
        return;
      }
      const auto sizes = tensor.sizes(), strides = tensor.strides();
      numbers.push_back(sizes.size());
      for (std::size_t dim = 0; dim < sizes.size(); ++dim) {
        const bool stride_matters = sizes[dim] > 1 && tensor.numel() > 0;
        numbers.append({sizes[dim], stride_matters ? strides[dim] : 0});
      }
    };
    for_each_present(add, argument_);
    return numbers;
  }

  const Argument& argument_;
  std::optional<Numbers> before_;
};

} // namespace torchgen_lib
