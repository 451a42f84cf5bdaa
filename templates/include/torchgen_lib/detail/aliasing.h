#pragma once
// Keeps a call to what its schema says about memory. torch.compile and autograd rely on the schema alone.

#include <torchgen_lib/detail/footprint.h>
#include <torchgen_lib/detail/hidden_tensors.h>
#include <torchgen_lib/detail/tensors.h>

#include <tuple>

namespace torchgen_lib {

C10_ALWAYS_INLINE bool shares_storage(const at::Tensor& first, const at::Tensor& second) {
  const auto* storage = first.unsafeGetTensorImpl()->unsafe_storage().unsafeGetStorageImpl();
  // A sparse tensor has no storage.
  return storage ? storage == second.unsafeGetTensorImpl()->unsafe_storage().unsafeGetStorageImpl()
                 : first.is_same(second);
}

// For two tensors of one storage.
[[gnu::cold]] C10_NOINLINE inline bool may_share_elements(const at::Tensor& first, const at::Tensor& second) {
  if (first.layout() != at::kStrided || first.is_nested() || second.is_nested()) {
    return first.is_same(second);
  }
  if (TORCH_GUARD_OR_FALSE(first.sym_numel().sym_eq(0) | second.sym_numel().sym_eq(0))) {
    return false;
  }
  return !Footprint(first).is_apart_from(Footprint(second));
}

C10_ALWAYS_INLINE bool may_overlap(const at::Tensor& first, const at::Tensor& second) {
  return C10_UNLIKELY(shares_storage(first, second)) && may_share_elements(first, second);
}

// True if a kernel that writes `written` could change `input` while it reads it.
template <class Input, class... Written>
bool is_overwritten(const Input& input, const Written&... written) {
  const auto overlaps_written = [&](const at::Tensor& read) {
    return any_tensor([&](const at::Tensor& target) { return may_overlap(read, target); }, written...);
  };
  return any_tensor(overlaps_written, input);
}

// Formulas and functional forms give each written argument a new value of its own, so no two may share elements.
template <class... Written>
C10_NOINLINE void check_written_apart(const char* operator_name, const Written&... written) {
  c10::SmallVector<at::Tensor, 4> earlier;
  // The tensors of torch.func hide their storage, but know their base.
  const auto base_of = [](const at::Tensor& tensor) { return tensor.is_view() ? at::Tensor(tensor._base()) : tensor; };
  const auto check = [&](const at::Tensor& tensor) {
    const auto overlaps = [&](const at::Tensor& other) {
      return shares_storage(base_of(tensor), base_of(other)) && may_share_elements(tensor, other);
    };
    TORCH_CHECK(
        !any_tensor(overlaps, earlier),
        operator_name, " writes two tensors that may share elements, which cannot be differentiated, compiled or ",
        "functionalized. Pass a clone() for one of them.");
    earlier.push_back(tensor);
  };
  for_each_present(check, written...);
}

// Calls `visit` with each tensor in a kernel's result, which it may replace.
template <class Result, class Visit>
void for_each_result(Result& result, Visit&& visit) {
  if constexpr (std::is_same_v<Result, at::Tensor>) {
    visit(result);
  } else if constexpr (is_a<Result, std::optional>) {
    if (result.has_value()) {
      for_each_result(*result, visit);
    }
  } else if constexpr (is_a<Result, std::vector>) {
    for (auto& item : result) {
      for_each_result(item, visit);
    }
  } else if constexpr (is_a<Result, std::tuple>) {
    std::apply([&](auto&... parts) { (for_each_result(parts, visit), ...); }, result);
  } else if constexpr (is_a<Result, c10::Dict> || IsBoxed<Result> || std::is_same_v<Result, c10::IValue>) {
    // Such a container may be the caller's own, so it is not changed in place.
    result = replace_tensors(result, [&](at::Tensor tensor) {
      visit(tensor);
      return tensor;
    });
  }
}

// False for a new tensor: nothing else holds it or its storage.
C10_ALWAYS_INLINE bool is_held_elsewhere(const at::Tensor& tensor) {
  return tensor.use_count() > 1 || tensor.unsafeGetTensorImpl()->unsafe_storage().use_count() > 1;
}

template <class Result, class... Arguments>
[[gnu::cold]] C10_NOINLINE void copy_results_that_alias(Result& result, const Arguments&... arguments) {
  std::vector<at::Tensor> earlier;
  for_each_result(result, [&](at::Tensor& tensor) {
    if (!is_held_elsewhere(tensor)) {
      return;
    }
    // A sparse argument may hold it as its values.
    const auto is_argument = [&](const at::Tensor& argument) {
      return shares_storage(tensor, argument) || argument.layout() != at::kStrided;
    };
    const auto overlaps = [&](const at::Tensor& other) { return tensor.is_same(other) || may_overlap(tensor, other); };
    if (any_tensor(is_argument, arguments...) || any_tensor(overlaps, earlier)) {
      tensor = tensor.clone();
    } else {
      earlier.push_back(tensor);
    }
  });
}

// Copies each tensor of a result that is an argument, a view of one, or overlaps an earlier result.
// `x.to(dtype)` and `x.contiguous()` return `x` whenever they can, so a kernel easily returns its input.
template <class Result, class... Arguments>
C10_ALWAYS_INLINE void copy_shared_results(Result&& result, const Arguments&... arguments) {
  bool may_be_shared = false;
  for_each_result(result, [&](const at::Tensor& tensor) { may_be_shared |= is_held_elsewhere(tensor); });
  if (C10_UNLIKELY(may_be_shared)) {
    copy_results_that_alias(result, arguments...);
  }
}

} // namespace torchgen_lib
