#pragma once
// The Meta kernel of a hand-written pointwise operator. The tag says that the inputs broadcast, but not which dtypes
// and strides the results have. A wrong guess would make a compiled graph misread memory, so the real kernel is run
// on small tensors that are laid out like the inputs.
//
// It is marked cold, so that the compiler spends a source's budget for inlining on the calls with real tensors.

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/Context.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/full.h>
#include <torchgen_lib/detail/shapes.h>

#include <cstring>
#include <mutex>

namespace torchgen_lib {

inline bool holds_tensor(const c10::IValue& value) {
  return value.isTensor() && value.toTensor().defined();
}

// A fake tensor is on the meta device, but keeps the dispatch key of the device that it stands for.
inline at::DeviceType device_behind(const at::Tensor& tensor) {
  const auto backend = tensor.key_set().highestBackendKey();
  return c10::dispatchKeyToDeviceType(c10::toRuntimePerBackendFunctionalityKey(c10::DispatchKey::Dense, backend));
}

inline bool is_on_this_machine(at::DeviceType device) {
  return device == at::kCPU ||
      (device == at::getAccelerator(false) && at::globalContext().getAcceleratorHooksInterface(device).isAvailable());
}

// Puts a device's default generator back at the end of its scope.
class KeepRandomState {
 public:
  [[gnu::cold]] explicit KeepRandomState(at::Device device) : generator_(at::globalContext().defaultGenerator(device)) {
    const std::lock_guard<std::mutex> lock(generator_.mutex());
    state_ = generator_.get_state();
  }
  ~KeepRandomState() {
    const std::lock_guard<std::mutex> lock(generator_.mutex());
    generator_.set_state(state_);
  }

 private:
  at::Generator generator_;
  at::Tensor state_;
};

class PointwiseSample {
 public:
  // The result has `sizes`. The sample's keeps those that are short, and has a whole number of vectors in a row.
  [[gnu::cold]] PointwiseSample(c10::ArrayRef<c10::IValue> arguments, c10::SymIntArrayRef sizes, bool is_empty) {
    for (const auto& size : sizes) {
      if (TORCH_GUARD_OR_FALSE(size.sym_eq(1))) {
        sizes_.push_back(1);
      } else if (is_empty) {
        sizes_.push_back(0);
      } else if (size.maybe_as_int().value_or(kRow + 1) <= kRow) {
        sizes_.push_back(size.expect_int());
      } else {
        sizes_.push_back(&size == &sizes.back() ? kRow : 2);
      }
    }
    for (const auto& argument : arguments) {
      arguments_.push_back(argument);
      layouts_.push_back(holds_tensor(argument) ? layout_like(argument.toTensor()) : Layout());
    }
  }

  at::IntArrayRef sizes() const { return sizes_; }

  [[gnu::cold]] torch::jit::Stack results(const c10::OperatorHandle& op) const {
    // Leaves fake tensors, tracing and every transform behind.
    const c10::impl::ForceDispatchKeyGuard guard(c10::default_included_set, c10::default_excluded_set | c10::python_ks);
    torch::jit::Stack stack;
    at::Device device = at::kCPU;
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      stack.push_back(sample_of(arguments_[i], layouts_[i]));
      if (holds_tensor(stack.back()) && !stack.back().toTensor().is_cpu()) {
        device = stack.back().toTensor().device();
      }
    }
    std::optional<KeepRandomState> random_state;
    if (op.hasTag(at::Tag::nondeterministic_seeded)) {
      random_state.emplace(device);
    }
    op.callBoxed(stack);
    return stack;
  }

 private:
  static constexpr int64_t kRow = 16;
  // Every element, and every symbolic number. With 0 or 1, a kernel that divides by `n - 1` would kill the process.
  static constexpr int64_t kValue = 17;

  struct Layout {
    at::DimVector sizes;
    at::DimVector strides;
    int64_t length = 1;
  };

  // The same order of dimensions, the same broadcast and expanded ones, and a gap wherever the tensor has one.
  [[gnu::cold]] Layout layout_like(const at::Tensor& tensor) const {
    Layout layout{at::DimVector(tensor.dim()), at::DimVector(tensor.dim())};
    c10::SymInt dense_stride = 1;
    for (const auto dim : innermost_first(tensor.sym_strides())) {
      const bool is_single = TORCH_GUARD_OR_FALSE(tensor.sym_size(dim).sym_eq(1));
      layout.sizes[dim] = is_single ? 1 : sizes_[sizes_.size() - tensor.dim() + dim];
      if (TORCH_GUARD_OR_FALSE(tensor.sym_stride(dim).sym_eq(0))) {
        continue;
      }
      if (!is_single) {
        layout.length *= TORCH_GUARD_OR_FALSE(tensor.sym_stride(dim).sym_gt(dense_stride)) ? 2 : 1;
        dense_stride = tensor.sym_stride(dim) * tensor.sym_size(dim);
      }
      layout.strides[dim] = layout.length;
      layout.length *= std::max<int64_t>(layout.sizes[dim], 1);
    }
    return layout;
  }

  [[gnu::cold]] static c10::IValue sample_of(const c10::IValue& argument, const Layout& layout) {
    if (holds_tensor(argument)) {
      const auto& tensor = argument.toTensor();
      const auto device = is_on_this_machine(device_behind(tensor)) ? device_behind(tensor) : at::kCPU;
      const auto options = at::TensorOptions(tensor.dtype()).device(device);
      auto sample = at::full({layout.length}, kValue, options).as_strided(layout.sizes, layout.strides);
      if (tensor.unsafeGetTensorImpl()->is_wrapped_number()) {
        sample.unsafeGetTensorImpl()->set_wrapped_number(true);
      }
      return sample;
    }
    if (argument.isGenerator()) {
      return argument.toGenerator().clone();
    }
    if (argument.isSymInt()) {
      return kValue;
    }
    if (argument.isSymFloat()) {
      return static_cast<double>(kValue);
    }
    if (argument.isSymBool()) {
      return true;
    }
    if (argument.isSymIntList()) {
      std::vector<int64_t> items;
      for (const auto& item : argument.toSymIntVector()) {
        items.push_back(item.maybe_as_int().value_or(kValue));
      }
      return items;
    }
    return argument;
  }

  at::DimVector sizes_;
  std::vector<c10::IValue> arguments_;
  std::vector<Layout> layouts_;
};

[[gnu::cold]] inline void sampled_pointwise_results(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  constexpr const char* advice = "Describe its results: add `results`, or `Meta: KERNEL` to its `dispatch`.";
  const auto arguments = torch::jit::pop(*stack, op.schema().arguments().size());
  std::vector<at::Tensor> inputs;
  c10::SymDimVector sizes;
  for (const auto& argument : arguments) {
    if (holds_tensor(argument)) {
      inputs.push_back(argument.toTensor());
      sizes = at::infer_size_symdimvector(sizes, inputs.back().sym_sizes());
    }
  }

  // A kernel may treat empty tensors apart, so they are the second choice: for one that refuses the sample's values.
  std::string failure;
  for (const bool is_empty : {false, true}) {
    const PointwiseSample sample(arguments, sizes, is_empty);
    torch::jit::Stack results;
    try {
      results = sample.results(op);
    } catch (const std::exception& error) {
      // Without the C++ backtrace that follows.
      failure.assign(error.what(), std::strcspn(error.what(), "\n"));
      continue;
    }
    for (const auto& value : results) {
      const auto& result = value.toTensor();
      TORCH_CHECK(
          result.defined() && result.sizes() == sample.sizes(),
          op.operator_name(), " is tagged pointwise, but a result does not have the inputs' broadcast shape. ", advice);
      if (result.numel() > 0) {
        stack->push_back(empty_in_order(sizes, innermost_first(result.sym_strides()), result.scalar_type()));
      } else {
        // The strides of an empty tensor say little.
        stack->push_back(PointwiseLayout(inputs).empty(result.scalar_type(), /*contiguous=*/false));
      }
    }
    return;
  }

  // No kernel can be asked about meta tensors if the operator is for CUDA alone. Nothing will read these results.
  TORCH_CHECK(
      any_tensor([](const at::Tensor& input) { return !is_on_this_machine(device_behind(input)); }, inputs),
      op.operator_name(), " failed on the small tensors that were to show the dtypes of its results: ",
      failure, "\n", advice);
  for (std::size_t i = 0; i < op.schema().returns().size(); ++i) {
    stack->push_back(pointwise_result(/*integers_become_float=*/false, inputs));
  }
}

} // namespace torchgen_lib
