#pragma once
// The types that a kernel for PyTorch's stable ABI takes and returns.

#include <torch/csrc/stable/version.h>

#ifndef TORCH_TARGET_VERSION
#error "Compile this file with -DTORCH_TARGET_VERSION, as in -DTORCH_TARGET_VERSION=0x020b000000000000 for torch 2.11."
#elif TORCH_TARGET_VERSION > TORCH_ABI_VERSION
#error "These headers are those of a torch that is older than the library's stable ABI. Build with a newer torch."
#endif

#include <torch/csrc/stable/device.h>
#include <torch/csrc/stable/tensor.h>
#include <torch/headeronly/core/MemoryFormat.h>
#include <torch/headeronly/macros/Export.h>
#include <torch/headeronly/util/Exception.h>

#if TORCH_TARGET_VERSION >= 0x020d000000000000
#include <torch/csrc/stable/generator.h>
#endif

#include <optional>
#include <string>
#include <tuple>
#include <vector>
