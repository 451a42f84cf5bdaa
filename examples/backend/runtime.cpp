// What PyTorch needs of any device, before its first kernel: an allocator, a guard and hooks.
#include "runtime.h"

#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <c10/core/impl/alloc_cpu.h>

namespace toy {
namespace {

constexpr c10::DeviceIndex kDeviceCount = 2;
thread_local c10::Device current(c10::kPrivateUse1, 0);

struct Allocator final : c10::Allocator {
  c10::DataPtr allocate(size_t bytes) override {
    void* data = c10::alloc_cpu(bytes);
    return {data, data, c10::free_cpu, current};
  }

  void copy_data(void* to, const void* from, size_t bytes) const override { default_copy_data(to, from, bytes); }
} the_allocator;

// Kernels finish before they return, so a device has one stream, and an event has nothing to wait for.
struct Guard final : c10::impl::NoOpDeviceGuardImpl<c10::kPrivateUse1> {
  c10::DeviceIndex deviceCount() const noexcept override { return kDeviceCount; }
  c10::Device getDevice() const override { return current; }
  void uncheckedSetDevice(c10::Device device) const noexcept override { current = device; }

  void setDevice(c10::Device device) const override {
    TORCH_CHECK(device.has_index() && device.index() < kDeviceCount, "there is no device ", device);
    current = device;
  }

  c10::Device exchangeDevice(c10::Device device) const override {
    const auto previous = current;
    setDevice(device);
    return previous;
  }

  c10::Stream getStream(c10::Device on) const noexcept override { return c10::Stream(c10::Stream::DEFAULT, on); }
  c10::Stream exchangeStream(c10::Stream stream) const noexcept override { return stream; }
  void record(void**, const c10::Stream&, c10::DeviceIndex, c10::EventFlag) const override {}
  void block(void*, const c10::Stream&) const override {}
};

struct Hooks final : at::PrivateUse1HooksInterface {
  bool isBuilt() const override { return true; }
  bool isAvailable() const override { return true; }
  bool hasPrimaryContext(c10::DeviceIndex) const override { return true; }
};

REGISTER_ALLOCATOR(c10::kPrivateUse1, &the_allocator)
C10_REGISTER_GUARD_IMPL(PrivateUse1, Guard);
[[maybe_unused]] const bool has_hooks = (at::RegisterPrivateUse1HooksInterface(new Hooks), true);

} // namespace

c10::Allocator* allocator() {
  return &the_allocator;
}

void check_launch(c10::Device device) {
  TORCH_CHECK(device == current, "a kernel on ", current, " cannot reach the memory of ", device);
}

} // namespace toy
