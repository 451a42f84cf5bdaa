#pragma once
#include <torchgen_lib/ufunc.h>
namespace myops::ufunc {
template <class T>
C10_HOST_DEVICE T softclip(T x, T limit) { return limit * torchgen_lib::math::tanh(x / limit); }
}
