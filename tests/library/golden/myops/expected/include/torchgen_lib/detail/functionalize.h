#pragma once
// What Functionalize kernels do with their tensors.

#include <ATen/EmptyTensor.h>
#include <ATen/FunctionalTensorWrapper.h>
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

} // namespace torchgen_lib::functionalization
