#pragma once
// The outputs of structured operators.

#include <ATen/TensorMeta.h>
#include <ATen/core/Tensor.h>
#include <ATen/native/Resize.h>
#include <c10/core/DeviceGuard.h>
#if __has_include(<ATen/NamedTensorUtils.h>)
#include <ATen/NamedTensorUtils.h>
#endif

#include <array>

namespace torchgen_lib::structured {

using at::Device;
using at::IntArrayRef;
using at::Tensor;
using at::TensorOptions;

#include <torchgen_lib/detail/structured.inc>

} // namespace torchgen_lib::structured
