#pragma once
// PyTorch's types of numbers and vectors, for the CPU loops that may use them. They take several times as long to
// compile as the loops do.

#include <torchgen_lib/detail/half_batches.h>

#include <ATen/OpMathType.h>
#include <ATen/cpu/vec/vec.h>
#include <c10/util/Exception.h>
#include <c10/util/complex.h>
