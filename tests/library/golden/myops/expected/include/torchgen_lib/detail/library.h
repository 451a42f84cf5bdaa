#pragma once
// What the source that defines a library's operators always needs.

#include <ATen/DeviceGuard.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/core/op_registration/adaption.h>
#include <torch/headeronly/version.h>
#include <torch/library.h>
#include <torchgen_lib/detail/aliasing.h>
#include <torchgen_lib/detail/key_guards.h>
#include <torchgen_lib/detail/replaceable.h>

// The Python module looks for this text in the shared library before it loads it.
extern "C" {
__attribute__((weak, visibility("default"))) char torchgen_lib_built_for[] = "torchgen_lib: built for " TORCH_VERSION;
}
