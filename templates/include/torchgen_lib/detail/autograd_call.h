#pragma once
// What an autograd kernel asks of its tensors, and does to them, around the call of the kernels below it.

#include <torch/csrc/autograd/VariableTypeUtils.h>
#include <torchgen_lib/detail/aliasing.h>
#include <torchgen_lib/detail/handles.h>
#include <torchgen_lib/detail/key_guards.h>

namespace torchgen_lib::autograd {

using torch::autograd::variable_list;
using torchgen_lib::handle;

template <class... Tensors>
bool requires_grad(const Tensors&... tensors) {
  // The mode comes last, since it takes longer to look up.
  return any_tensor([](const at::Tensor& t) { return t.requires_grad(); }, tensors...) && c10::GradMode::is_enabled();
}

inline bool is_differentiable(const at::Tensor& tensor) {
  return tensor.defined() && torch::autograd::isDifferentiableType(tensor.scalar_type());
}

// An argument as a formula takes it.
template <class Tensors>
auto for_formula(const Tensors& tensors) {
  return map_tensors(tensors, [](const at::Tensor& tensor) { return tensor; });
}

template <class Tensors>
bool is_given(const Tensors& tensors) {
  return any_tensor([](const at::Tensor&) { return true; }, tensors);
}

template <class... Tensors>
C10_NOINLINE void check_writable(const Tensors&... tensors) {
  for_each_present([](const at::Tensor& tensor) { torch::autograd::check_inplace(tensor, true); }, tensors...);
}

// A kernel may return a tensor that it keeps, such as a cached one. The history of this call goes on an alias of it.
inline bool is_kept(const at::Tensor& result) {
  return C10_UNLIKELY(result.use_count() > 1) && !result.unsafeGetTensorImpl()->is_python_dispatch();
}

[[gnu::cold]] C10_NOINLINE inline void replace_with_alias(at::Tensor& tensor) {
  tensor = tensor.detach();
}

template <class Result>
void detach_kept_results(Result& result) {
  for_each_result(result, [](at::Tensor& tensor) {
    if (is_kept(tensor)) {
      replace_with_alias(tensor);
    }
  });
}

// For a view that is not differentiable. Left as it is, it would require grad whenever its base does.
template <class Result>
void detach_views(Result& result) {
  for_each_result(result, [](at::Tensor& tensor) {
    if (tensor.defined() && tensor.is_view()) {
      tensor = tensor.detach();
    }
  });
}

// True while torch.compile or torch.export follows a call with tensors of its own.
template <class... Tensors>
bool is_traced(const Tensors&... tensors) {
  return any_tensor([](const at::Tensor& t) { return t.unsafeGetTensorImpl()->is_python_dispatch(); }, tensors...);
}

template <class... Tensors>
void bump_versions(const Tensors&... tensors) {
  for_each_present(torch::autograd::impl::bump_version, tensors...);
}

[[noreturn]] inline void no_formula(const char* operator_name, const char* input) {
  C10_THROW_ERROR(
      NotImplementedError,
      c10::str(
          "the derivative of ", operator_name, " for '", input, "' is not implemented: ",
          "the library's derivatives file has no formula for it"));
}

} // namespace torchgen_lib::autograd
