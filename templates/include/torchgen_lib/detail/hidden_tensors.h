#pragma once
// The dispatcher sees tensors only as Tensor, Tensor?, Tensor[] and Tensor?[]. Those in any other argument are hidden.

#include <c10/core/GradMode.h>
#include <c10/core/impl/LocalDispatchKeySet.h>
#include <torchgen_lib/detail/tensors.h>

namespace torchgen_lib {

inline bool is_wrapped_by_torch_func(const at::Tensor& tensor) {
  return tensor.key_set().has_any(
      c10::DispatchKeySet({c10::DispatchKey::FuncTorchBatched, c10::DispatchKey::FuncTorchGradWrapper}));
}

// Raises if a transform or autograd has missed a hidden tensor on the call's way to its kernel.
template <class Tensors>
void check_hidden_tensors(const char* operator_name, const char* argument, const Tensors& tensors) {
  const bool has_skipped_autograd = !c10::impl::tls_is_dispatch_key_excluded(c10::DispatchKey::AutogradFunctionality);
  const auto check = [&](const at::Tensor& tensor) {
    TORCH_CHECK(
        !is_wrapped_by_torch_func(tensor) && !tensor.key_set().has(c10::DispatchKey::Functionalize),
        operator_name, ": vmap and the other transforms of torch.func cannot take the tensors inside '", argument, "'");
    TORCH_CHECK(
        !has_skipped_autograd ||
            !((c10::GradMode::is_enabled() && tensor.requires_grad()) || tensor._fw_grad(/*level=*/0).defined()),
        operator_name, ": autograd cannot take the tensors inside '", argument,
        "', since the call has no other tensor. Detach them, or give the operator a Tensor argument.");
  };
  for_each_present(check, tensors);
}

// `conj()` and its like only set a flag, which PyTorch resolves before a kernel for the tensors that it sees.
template <class Tensors>
bool has_lazy_values(const Tensors& tensors) {
  return any_tensor([](const at::Tensor& t) { return t.is_conj() || t.is_neg() || t._is_zerotensor(); }, tensors);
}

template <class Tensors>
auto resolve_lazy_values(const Tensors& tensors) {
  return replace_tensors(tensors, [](const at::Tensor& t) { return has_lazy_values(t) ? t.clone() : t; });
}

} // namespace torchgen_lib
