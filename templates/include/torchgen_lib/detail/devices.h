#pragma once
// Finds the device of a call whose tensors may be absent, or inside lists, tuples and dicts.

#include <ATen/core/op_registration/adaption.h>
#include <torchgen_lib/detail/tensors.h>

namespace torchgen_lib {

// Raises unless each tensor in `argument` is on the device `common`, which the first tensor sets.
template <class Argument>
void check_same_device(
    std::optional<at::Device>& common, const Argument& argument, const char* operator_name, const char* name) {
  for_each_present(
      [&](const at::Tensor& tensor) { c10::impl::check_and_update_common_device(common, tensor, operator_name, name); },
      argument);
}

// Returns the first device among the arguments that is not the CPU. A kernel may take CPU tensors before the others.
template <class... Arguments>
std::optional<at::Device> first_accelerator(const Arguments&... arguments) {
  std::optional<at::Device> found;
  const auto consider = [&](std::optional<at::Device> device) {
    if (!found && device && !device->is_cpu()) {
      found = device;
    }
  };
  const auto search = [&]<class Argument>(const Argument& argument) {
    if constexpr (std::is_same_v<Argument, at::Device> || std::is_same_v<Argument, std::optional<at::Device>>) {
      consider(argument);
    } else if (!found) {
      for_each_present([&](const at::Tensor& tensor) { consider(tensor.device()); }, argument);
    }
  };
  (search(arguments), ...);
  return found;
}

} // namespace torchgen_lib
