#pragma once
// What a source needs to register generated kernels for which a library may have its own.

#include <torch/library.h>
