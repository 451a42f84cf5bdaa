#pragma once
// Checks the devices of a call to an accelerator's kernel, and makes the call's device the current one.

#include <torch/csrc/stable/accelerator.h>
#include <torchgen_lib/stable/tensors.h>

#pragma GCC visibility push(hidden)
// As in tensors.h.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wattributes"

namespace torchgen_lib::stable {

// The device of a call's first tensor.
class CommonDevice {
 public:
  explicit CommonDevice(const char* op) : op_(op) {}

  template <class Argument>
  void check(const Argument& argument, const char* name) {
    stable::for_each_tensor(argument, [&](const Tensor& tensor) {
      if (!tensor.defined()) {
        return;
      }
      const auto device = tensor.device();
      if (!common_) {
        common_ = device;
      } else if (device != *common_) {
        stable::fail(
            "Expected all tensors to be on the same device, but got ", name, " is on ", device,
            ", different from other tensors on ", *common_, " (when checking argument in method ", op_, ")");
      }
    });
  }

 private:
  const char* op_;
  std::optional<Device> common_;
};

// Switches to the first device among the arguments that is not the CPU. A kernel may take CPU tensors before the others.
template <class... Arguments>
std::optional<torch::stable::accelerator::DeviceGuard> guard_first_accelerator(const Arguments&... arguments) {
  std::optional<torch::stable::accelerator::DeviceGuard> guard;
  const auto search = [&]<class Argument>(const Argument& argument) {
    if constexpr (std::is_same_v<Argument, Device> || std::is_same_v<Argument, std::optional<Device>>) {
      const std::optional<Device> device = argument;
      if (!guard && device && !device->is_cpu() && device->has_index()) {
        guard.emplace(device->index());
      }
    } else {
      stable::for_each_tensor(argument, [&](const Tensor& tensor) {
        if (!guard && tensor.defined() && !tensor.is_cpu()) {
          guard.emplace(tensor.get_device_index());
        }
      });
    }
  };
  (search(arguments), ...);
  return guard;
}

} // namespace torchgen_lib::stable

#pragma GCC diagnostic pop
#pragma GCC visibility pop
