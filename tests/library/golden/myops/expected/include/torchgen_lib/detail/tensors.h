#pragma once
// Treats a tensor, an optional one, and lists of either alike.

#include <ATen/core/IListRef.h>
#include <ATen/core/List.h>
#include <ATen/core/Tensor.h>

#include <optional>
#include <type_traits>
#include <vector>

namespace torchgen_lib {

using OptionalTensor = std::optional<at::Tensor>;

// Visits each tensor in order. An absent one is an undefined tensor.
template <class Visit, class Tensors>
void for_each_tensor(const Tensors& tensors, Visit&& visit) {
  if constexpr (std::is_same_v<Tensors, at::Tensor>) {
    visit(tensors);
  } else if constexpr (std::is_same_v<Tensors, OptionalTensor>) {
    tensors.has_value() ? visit(*tensors) : visit(at::Tensor());
  } else if constexpr (std::is_same_v<Tensors, c10::List<OptionalTensor>>) {
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      for_each_tensor(tensors.get(i), visit);
    }
  } else {
    for (const auto& tensor : tensors) {
      for_each_tensor(tensor, visit);
    }
  }
}

// Visits the tensors that are present.
template <class Visit, class... Tensors>
void for_each_present(Visit&& visit, const Tensors&... tensors) {
  (for_each_tensor(tensors, [&](const at::Tensor& tensor) { tensor.defined() ? visit(tensor) : void(); }), ...);
}

template <class Test, class... Tensors>
bool any_tensor(Test&& test, const Tensors&... tensors) {
  bool found = false;
  for_each_present([&](const at::Tensor& tensor) { found = found || test(tensor); }, tensors...);
  return found;
}

// `change` of each tensor that is present: one tensor, or a list of them.
template <class Tensors, class Change>
auto map_tensors(const Tensors& tensors, Change&& change) {
  const auto changed = [&](const at::Tensor& tensor) { return tensor.defined() ? change(tensor) : at::Tensor(); };
  if constexpr (std::is_same_v<Tensors, at::Tensor> || std::is_same_v<Tensors, OptionalTensor>) {
    at::Tensor result;
    for_each_tensor(tensors, [&](const at::Tensor& tensor) { result = changed(tensor); });
    return result;
  } else if constexpr (std::is_same_v<Tensors, c10::List<OptionalTensor>>) {
    c10::List<OptionalTensor> results;
    for_each_tensor(tensors, [&](const at::Tensor& tensor) {
      results.push_back(tensor.defined() ? OptionalTensor(change(tensor)) : std::nullopt);
    });
    return results;
  } else {
    std::vector<at::Tensor> results;
    for_each_tensor(tensors, [&](const at::Tensor& tensor) { results.push_back(changed(tensor)); });
    return results;
  }
}

template <class Tensors>
auto clone_arg(const Tensors& tensors) {
  return map_tensors(tensors, [](const at::Tensor& tensor) { return tensor.clone(); });
}

// A formula passes an absent tensor as an undefined one. A kernel should have only one kind of absence to test for.
inline const OptionalTensor& if_defined(const OptionalTensor& tensor) {
  static const OptionalTensor absent;
  return tensor.has_value() && !tensor->defined() ? absent : tensor;
}

} // namespace torchgen_lib
