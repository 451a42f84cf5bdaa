// What a vendor's driver would offer. There are two devices, and their memory is the host's.
#pragma once

#include <c10/core/Allocator.h>
#include <c10/core/Device.h>

namespace toy {

// It allocates on the current device.
c10::Allocator* allocator();

// As with real hardware, a kernel runs on the current device, and fails if its data is on another.
void check_launch(c10::Device device);

} // namespace toy
