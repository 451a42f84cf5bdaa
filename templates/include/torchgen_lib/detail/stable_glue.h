#pragma once
// What the glue does for a kernel that uses the stable ABI, which has no access to the dispatcher's state.

#include <torchgen_lib/detail/backend_choice.h>
#include <torchgen_lib/detail/key_guards.h>

namespace torchgen_lib {

// The BackendSelect kernel, which is the last that every call passes before it reaches the device's kernel.
template <auto choose_backend>
void in_kernel_scope(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack* stack) {
  const KernelScope scope;
  choose_backend(op, keys, stack);
}

} // namespace torchgen_lib
