#pragma once
// What Functionalize kernels do with their tensors.

#include <ATen/EmptyTensor.h>
#include <ATen/FunctionalTensorWrapper.h>
#include <ATen/core/LegacyTypeDispatch.h>
#include <c10/core/impl/LocalDispatchKeySet.h>
#include <torchgen_lib/detail/tensors.h>

namespace torchgen_lib::functionalization {

namespace impl = at::functionalization::impl;
using at::AutoDispatchSkipFunctionalize;
using at::ITensorListRef;
using at::Tensor;
using at::functionalization::InverseReturnMode;

constexpr auto exclude_keys_for_meta_dispatch = c10::functorch_transforms_ks |
    c10::DispatchKeySet({
        c10::DispatchKey::FuncTorchDynamicLayerFrontMode,
        c10::DispatchKey::FuncTorchDynamicLayerBackMode,
        c10::DispatchKey::PreDispatch,
        c10::DispatchKey::Python,
    });

inline bool disable_meta_reference() {
  return false;
}

template <class Tensors>
auto to_meta(const Tensors& tensors) {
  return map_tensors(tensors, [](const Tensor& tensor) -> Tensor {
    return at::detail::empty_strided_symint_meta(tensor.sym_sizes(), tensor.sym_strides(), tensor.scalar_type());
  });
}

#include <torchgen_lib/detail/functionalize.inc>

// The rest serves operators that have tensors in values of any type.

inline bool is_functional(const Tensor& tensor) {
  return impl::isFunctionalTensor(tensor);
}

template <class... Values>
bool has_plain_tensors(const Values&... values) {
  return any_tensor([](const Tensor& tensor) { return !is_functional(tensor); }, values...);
}

template <class... Values>
void check_all_plain(const Values&... values) {
  for_each_present([](const Tensor& tensor) { check_plain_write(tensor); }, values...);
}

template <class Value>
auto current_values(const Value& value) {
  return replace_tensors(value, [](const Tensor& tensor) { return current_value(tensor); });
}

// Gives each tensor in `targets` the value that stands at its place in `values`.
template <class Targets, class Values>
void record_values(const Targets& targets, const Values& values) {
  std::vector<Tensor> in_order;
  for_each_present([&](const Tensor& value) { in_order.push_back(value); }, values);
  std::size_t next = 0;
  for_each_present([&](const Tensor& target) { record_write(target, in_order.at(next++)); }, targets);
}

// A new result. It is functional, unless the call had tensors and none of them was.
template <class Result, class Value, class... Arguments>
Result wrapped(const Value& value, const Arguments&... arguments) {
  auto result = as_result<Result>(value);
  if (has_plain_tensors(arguments...) && !any_tensor(is_functional, arguments...)) {
    return result;
  }
  return replace_tensors(result, [](const Tensor& tensor) { return impl::to_functional_tensor(tensor); });
}

} // namespace torchgen_lib::functionalization
