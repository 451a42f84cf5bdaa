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

// PyTorch moves the tensors out of a list as it hands them to a stable kernel. But a c10::List is shared with the caller,
// such as a formula or a TorchScript function, which would then find it full of None.
template <auto kernel>
void with_copied_lists(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack* stack) {
  for (auto argument = stack->end() - op.schema().arguments().size(); argument != stack->end(); ++argument) {
    if (argument->isList()) {
      *argument = argument->toList().copy();
    }
  }
  kernel(op, keys, stack);
}

} // namespace torchgen_lib
