#pragma once
// What passes between a backward node and its formulas, which are compiled apart.

#include <ATen/core/Tensor.h>
#include <c10/core/WrapDimMinimal.h>
#include <c10/util/DimVector.h>

#include <numeric>
#include <optional>
#include <tuple>
#include <vector>

namespace torchgen_lib::autograd {

// Stands in for a tensor of which a formula asks only these things, so that the tensor can be freed.
class TensorMetadata {
 public:
  TensorMetadata() = default;
  explicit TensorMetadata(const at::Tensor& tensor) { save(tensor); }

  C10_NOINLINE void save(const std::optional<at::Tensor>& tensor) {
    if (tensor.has_value() && tensor->defined()) {
      sizes_.emplace(tensor->sym_sizes());
      options_ = tensor->options();
    }
  }
  template <class InputMetadata>
  void save_gradient(const InputMetadata& gradient) {
    if (!gradient.was_default_constructed()) {
      sizes_.emplace(gradient.shape_as_dim_vector());
      options_ = gradient.options();
    }
  }
  const TensorMetadata& get() const { return *this; }
  template <class Archive>
  void transfer(Archive& archive) {
    archive(sizes_, options_);
  }

  bool defined() const { return sizes_.has_value(); }
  c10::SymIntArrayRef sym_sizes() const {
    TORCH_CHECK(defined(), "a formula asks for the sizes of a tensor that is absent");
    return *sizes_;
  }
  at::IntArrayRef sizes() const {
    for (auto i = concrete_sizes_.size(); i < sym_sizes().size(); ++i) {
      concrete_sizes_.push_back(size(static_cast<int64_t>(i)));
    }
    return concrete_sizes_;
  }
  int64_t dim() const { return static_cast<int64_t>(sym_sizes().size()); }
  c10::SymInt sym_size(int64_t index) const { return sym_sizes()[c10::maybe_wrap_dim(index, dim(), false)]; }
  int64_t size(int64_t index) const { return sym_size(index).guard_int(__FILE__, __LINE__); }
  c10::SymInt sym_numel() const {
    return std::accumulate(sym_sizes().begin(), sym_sizes().end(), c10::SymInt(1), std::multiplies<>());
  }
  int64_t numel() const { return sym_numel().guard_int(__FILE__, __LINE__); }
  at::TensorOptions options() const { return options_; }
  at::Device device() const { return options_.device(); }
  at::ScalarType scalar_type() const { return options_.dtype().toScalarType(); }
  bool is_complex() const { return at::isComplexType(scalar_type()); }

 private:
  std::optional<c10::SymDimVector> sizes_;
  mutable std::vector<int64_t> concrete_sizes_;
  at::TensorOptions options_;
};

// The first items of a tuple, a pair or an array.
template <class... Results, class Values>
std::tuple<Results...> first_results(Values&& values) {
  return [&]<std::size_t... index>(std::index_sequence<index...>) {
    return std::tuple<Results...>(std::get<index>(std::forward<Values>(values))...);
  }(std::index_sequence_for<Results...>());
}

} // namespace torchgen_lib::autograd
