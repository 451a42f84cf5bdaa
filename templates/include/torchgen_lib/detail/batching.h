#pragma once
// What vmap's kernels, and the batch rules of pointwise operators, do with their tensors.

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/native/TypeProperties.h>
#include <torchgen_lib/detail/replaceable.h>
#include <torchgen_lib/detail/tensors.h>
#include <torchgen_lib/vmap.h>

#include <algorithm>

namespace torchgen_lib::batching {

using at::DispatchKey;
using at::Tensor;
using at::functorch::isBatchedAtLevel;
using at::functorch::makeBatched;
using at::functorch::makeBatchedVector;
using at::functorch::maybeCurrentDynamicLayer;
using at::functorch::unwrapTensorAtLevel;

#include <torchgen_lib/detail/batching_scope.inc>

// The first kernel that vmap reaches for an operator that draws random numbers. One call gives every row the same
// ones, and a call for each row different ones; which of the two happens depends on whether an input is batched.
[[gnu::visibility("hidden")]] inline void check_randomness(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  using at::functorch::RandomnessType;
  const auto layer = maybeCurrentDynamicLayer().value();
  bool is_batched = false;
  for (const auto& argument : torch::jit::last(*stack, op.schema().arguments().size())) {
    argument.visit([&](const c10::IValue& value) {
      is_batched = is_batched || (value.isTensor() && isBatchedAtLevel(value.toTensor(), layer.layerId()));
      return false;
    });
  }
  // A rule that the library has registered itself, as with `register_vmap`, is told the randomness and decides.
  const bool reaches_own_rule = is_batched && op.hasKernelForDispatchKey(DispatchKey::FuncTorchBatched) &&
      !ReplaceableBlock::is_generated(c10::toString(op.operator_name()), DispatchKey::FuncTorchBatched);
  TORCH_CHECK(
      reaches_own_rule || layer.randomness() == (is_batched ? RandomnessType::Different : RandomnessType::Same),
      "vmap: ", op.operator_name(), " is a random operation. With ", is_batched ? "a" : "no",
      " batched input it supports only randomness='", is_batched ? "different" : "same", "'");
  const c10::impl::ExcludeDispatchKeyGuard guard(DispatchKey::FuncTorchVmapMode);
  op.callBoxed(stack);
}

// Makes the inputs of a pointwise operator broadcast and promote, with their batch dimensions, as they would without.
class PointwiseBatch {
 public:
  explicit PointwiseBatch(const char* operator_name) : operator_name_(operator_name) {}

  // Call this for every tensor, and then `input` or `target`.
  void add(const OptionalTensor& tensor, std::optional<int64_t> bdim) {
    if (!tensor.has_value() || !tensor->defined()) {
      return;
    }
    const auto rank = tensor->dim() - bdim.has_value();
    rank_ = std::max(rank_, rank);
    with_batch_ = at::native::update_result_type_state(*tensor, with_batch_);
    if (bdim.has_value() && rank == 0) {
      auto& scalars = without_batch_.zeroResult;
      const auto dtype = tensor->scalar_type();
      scalars = scalars == at::ScalarType::Undefined ? dtype : c10::promoteTypes(scalars, dtype);
    } else {
      without_batch_ = at::native::update_result_type_state(*tensor, without_batch_);
    }
  }

  Tensor input(const Tensor& tensor, std::optional<int64_t> bdim) const {
    // A batch of scalars has a dimension, and so more say in the common dtype than each of them has.
    const auto dtype = at::native::result_type(without_batch_);
    const bool keeps_dtype = dtype == at::native::result_type(with_batch_) || tensor.scalar_type() == at::kBool;
    return aligned(keeps_dtype ? tensor : tensor.to(dtype), bdim);
  }

  OptionalTensor input(const OptionalTensor& tensor, std::optional<int64_t> bdim) const {
    return if_defined(tensor).has_value() ? OptionalTensor(input(*tensor, bdim)) : std::nullopt;
  }

  Tensor target(const Tensor& tensor, std::optional<int64_t> bdim) const {
    TORCH_CHECK(
        bdim.has_value(),
        "vmap: ", operator_name_, " cannot write a batch of values into a tensor that is not batched. ",
        "Use its functional form.");
    TORCH_CHECK(
        tensor.dim() - 1 == rank_,
        "vmap: ", operator_name_, " cannot write ", rank_, " dimensions into a tensor with ", tensor.dim() - 1);
    return batch_first(tensor, bdim);
  }

  OptionalTensor target(const OptionalTensor& tensor, std::optional<int64_t> bdim) const {
    return if_defined(tensor).has_value() ? OptionalTensor(target(*tensor, bdim)) : std::nullopt;
  }

 private:
  Tensor aligned(Tensor tensor, std::optional<int64_t> bdim) const {
    if (bdim.has_value()) {
      tensor = batch_first(tensor, bdim);
      while (tensor.dim() <= rank_) {
        tensor = tensor.unsqueeze(1);
      }
    }
    return tensor;
  }

  const char* operator_name_;
  int64_t rank_ = 0;
  at::native::ResultTypeState with_batch_;
  at::native::ResultTypeState without_batch_;
};

} // namespace torchgen_lib::batching
