#pragma once
// Errors that depend on a tensor's values, or on whether it is ever read. While torch.compile traces, neither is known.
// So each is an operator, which stays in the graph and raises when that runs.

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/functorch/PlumbingHelper.h>
#include <ATen/ops/_new_zeros_with_same_feature_meta.h>
#include <ATen/ops/empty_like.h>
#include <torch/library.h>

#include <string>
#include <string_view>

namespace torchgen_lib::late_errors {

using Signature = at::Tensor(const at::Tensor&, std::string_view);

[[gnu::cold]] inline at::Tensor check_zero_meta(const at::Tensor& tensor, std::string_view) {
  return tensor.new_zeros({}, at::kBool);
}

[[gnu::cold]] inline at::Tensor check_zero_kernel(const at::Tensor& tensor, std::string_view message) {
  // On its way here, a zero may have been multiplied by an infinity.
  TORCH_CHECK_NOT_IMPLEMENTED(!tensor.ne(0).logical_and(tensor.eq(tensor)).any().item<bool>(), message);
  return check_zero_meta(tensor, message);
}

[[gnu::cold]] inline at::Tensor unreadable_like_meta(const at::Tensor& tensor, std::string_view) {
  return at::empty_like(tensor);
}

[[gnu::cold]] inline at::Tensor unreadable_like_kernel(const at::Tensor& tensor, std::string_view message) {
  // PyTorch copies, and so reads, a tangent that is not laid out exactly as its primal is.
  auto result = at::_new_zeros_with_same_feature_meta(tensor, tensor).detach();
  result.storage().unsafeGetStorageImpl()->release_data_and_set_meta_custom_data_ptr_error_msg_(std::string(message));
  return result;
}

// The batch rule of both. A result with dimensions has the tensor's batch dimension.
[[gnu::cold]] inline void on_whole_batch(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  const c10::impl::ExcludeDispatchKeyGuard guard(c10::DispatchKey::FuncTorchBatched);
  const auto level = at::functorch::maybeCurrentDynamicLayer().value().layerId();
  auto& argument = torch::jit::peek(*stack, 0, 2);
  const auto [tensor, batch_dim] = at::functorch::unwrapTensorAtLevel(argument.toTensor(), level);
  argument = tensor;
  op.callBoxed(stack);
  if (stack->back().toTensor().dim() > 0) {
    stack->back() = at::functorch::makeBatched(stack->back().toTensor(), batch_dim, level);
  }
}

// Every library has this code, and the first one to be loaded registers it. A saved graph may name these operators.
[[gnu::cold]] inline bool register_operators() {
  if (c10::Dispatcher::singleton().findSchema({"torchgen_lib::check_zero", ""}).has_value()) {
    return true;
  }
  static torch::Library library(torch::Library::FRAGMENT, "torchgen_lib", std::nullopt, __FILE__, __LINE__);
  const auto define = [](const std::string& name, Signature* kernel, Signature* meta) {
    using c10::DispatchKey;
    using torch::CppFunction;
    library.def((name + "(Tensor tensor, str message) -> Tensor").c_str());
    library.impl(name.c_str(), DispatchKey::CompositeExplicitAutograd, kernel);
    library.impl(name.c_str(), DispatchKey::Meta, meta);
    library.impl(name.c_str(), DispatchKey::Autograd, CppFunction::makeFallthrough());
    library.impl(name.c_str(), DispatchKey::FuncTorchBatched, CppFunction::makeFromBoxedFunction<&on_whole_batch>());
  };
  define("check_zero", &check_zero_kernel, &check_zero_meta);
  define("unreadable_like", &unreadable_like_kernel, &unreadable_like_meta);
  return true;
}

inline const bool is_registered = register_operators();

[[gnu::cold]] inline at::Tensor call(const char* name, const at::Tensor& tensor, std::string_view message) {
  return c10::Dispatcher::singleton().findSchemaOrThrow(name, "").typed<Signature>().call(tensor.detach(), message);
}

// Raises unless every element is zero or NaN. Add the result, a scalar `false`, to a tensor that is used: the
// compiler removes a call whose result nothing reads.
[[gnu::cold]] inline at::Tensor check_zero(const at::Tensor& tensor, std::string_view message) {
  return call("torchgen_lib::check_zero", tensor, message);
}

// A tensor that raises when its elements are read.
[[gnu::cold]] inline at::Tensor unreadable_like(const at::Tensor& tensor, std::string_view message) {
  return call("torchgen_lib::unreadable_like", tensor, message);
}

} // namespace torchgen_lib::late_errors
