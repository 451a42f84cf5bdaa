#pragma once
// Chooses the kernel for a call that may have no tensor by which the dispatcher could.

#include <ATen/core/dispatch/Dispatcher.h>
#include <torchgen_lib/detail/tensors.h>

namespace torchgen_lib {

inline constexpr int no_device_argument = -1;

// The BackendSelect kernel. It goes by the call's tensors, wherever they are, then by its device, then by `otherwise`.
template <c10::DispatchKey otherwise, int device_position>
void choose_backend(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack* stack) {
  constexpr c10::DispatchKeySet backends(c10::DispatchKeySet::FULL_AFTER, c10::DispatchKey::BackendSelect);
  const auto is_open = [&] { return keys.highestFunctionalityKey() == c10::DispatchKey::Undefined; };
  const auto arguments = torch::jit::last(*stack, op.schema().arguments().size());

  keys = keys & backends;
  if (is_open()) {
    for_each_present([&](const at::Tensor& tensor) { keys = keys | (tensor.key_set() & backends); }, arguments);
  }
  if (is_open()) {
    auto key = otherwise;
    if constexpr (device_position != no_device_argument) {
      if (const auto& device = arguments[device_position]; device.isDevice()) {
        key = c10::computeDispatchKey(std::nullopt, std::nullopt, device.toDevice());
      }
    }
    keys = c10::DispatchKeySet(key);
  }
  op.redispatchBoxed(keys, stack);
}

} // namespace torchgen_lib
