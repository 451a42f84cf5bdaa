#pragma once
// What a source that registers stable kernels always needs.

#include <torch/csrc/stable/library.h>
#include <torchgen_lib/stable/aliasing.h>
#include <torchgen_lib/stable/boxing.h>
#include <torchgen_lib/stable/devices.h>
#include <torchgen_lib/stable/kept_shape.h>
