#pragma once
// The casts of an operator that has the key `autocast`.

#include <c10/core/DispatchKeySet.h>
#include <torchgen_lib/detail/handles.h>
#include <torchgen_lib/detail/key_guards.h>
#include <torchgen_lib/detail/replaceable.h>
#include <torchgen_lib/detail/tensors.h>

// <ATen/autocast_mode.h> declares these, but includes every operator of ATen.
namespace at::autocast {
TORCH_API at::ScalarType get_autocast_dtype(at::DeviceType device_type);
TORCH_API Tensor cached_cast(at::ScalarType to_type, const Tensor& arg, c10::DeviceType device_type);
} // namespace at::autocast

namespace torchgen_lib {

// Turns autocast off for one device until the end of its scope, and casts that device's tensors.
// If a call has tensors of two devices with autocast on, the dispatcher comes back for the second.
class Autocast {
 public:
  C10_ALWAYS_INLINE explicit Autocast(c10::DispatchKeySet keys)
      : key_((keys & c10::autocast_dispatch_keyset).highestPriorityTypeId()),
        remaining_keys_(keys - c10::DispatchKeySet(key_)),
        guard_(c10::DispatchKeySet(key_), {}) {}

  at::ScalarType lower_precision() const { return at::autocast::get_autocast_dtype(device()); }

  // A call that casts nothing keeps its tensors' keys, and can go straight on to the `remaining_keys`.
  template <class... Tensors>
  C10_ALWAYS_INLINE static bool casts_nothing(at::ScalarType dtype, const Tensors&... tensors) {
    return !any_tensor([&](const at::Tensor& t) { return t.scalar_type() != dtype && t.is_floating_point(); }, tensors...);
  }

  c10::DispatchKeySet remaining_keys() const { return remaining_keys_; }

  // The dtype that all the tensors which autocast may cast have, or else float32.
  template <class... Tensors>
  at::ScalarType widest(const Tensors&... tensors) const {
    std::optional<at::ScalarType> common;
    const auto add = [&](const at::Tensor& tensor) {
      if (is_eligible(tensor)) {
        common = common.value_or(tensor.scalar_type()) == tensor.scalar_type() ? tensor.scalar_type() : at::kFloat;
      }
    };
    for_each_present(add, tensors...);
    return common.value_or(at::kFloat);
  }

  // PyTorch's own cast, which leaves float64, integers and other devices alone, and caches the casts of weights.
  template <class Tensors>
  auto cast(const Tensors& tensors, at::ScalarType dtype) const {
    return replace_tensors(tensors, [&](const at::Tensor& t) { return at::autocast::cached_cast(dtype, t, device()); });
  }

 private:
  at::DeviceType device() const {
    switch (key_) {
      case c10::DispatchKey::AutocastCUDA: return at::kCUDA;
      case c10::DispatchKey::AutocastHPU: return at::kHPU;
      case c10::DispatchKey::AutocastIPU: return at::kIPU;
      case c10::DispatchKey::AutocastMAIA: return at::kMAIA;
      case c10::DispatchKey::AutocastMPS: return at::kMPS;
      case c10::DispatchKey::AutocastMTIA: return at::kMTIA;
      case c10::DispatchKey::AutocastPrivateUse1: return at::kPrivateUse1;
      case c10::DispatchKey::AutocastXLA: return at::kXLA;
      case c10::DispatchKey::AutocastXPU: return at::kXPU;
      default: return at::kCPU;
    }
  }

  bool is_eligible(const at::Tensor& tensor) const {
    const auto its_device = tensor.device().type();
    // XLA's GPUs use CUDA's autocast.
    const bool is_here = its_device == device() || (its_device == at::kXLA && device() == at::kCUDA);
    return is_here && tensor.is_floating_point() && tensor.scalar_type() != at::kDouble;
  }

  c10::DispatchKey key_;
  c10::DispatchKeySet remaining_keys_;
  KeyGuard guard_;
};

// Gives the floating tensors of a result the dtype that an argument had before it was cast.
template <class Result>
void cast_result_like(Result& result, const at::Tensor& argument) {
  const auto dtype = argument.scalar_type();
  const auto differs = [&](const at::Tensor& t) { return t.scalar_type() != dtype && t.is_floating_point(); };
  if (c10::isFloatingType(dtype) && any_tensor(differs, result)) {
    result = replace_tensors(result, [&](const at::Tensor& t) { return differs(t) ? t.to(dtype) : t; });
  }
}

} // namespace torchgen_lib
