#pragma once
// What the source that defines a library's operators always needs.

#include <ATen/DeviceGuard.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/core/op_registration/adaption.h>
#include <torch/library.h>
#include <torchgen_lib/detail/aliasing.h>
#include <torchgen_lib/detail/key_guards.h>
#include <torchgen_lib/detail/python_module.h>
#include <torchgen_lib/detail/replaceable.h>
