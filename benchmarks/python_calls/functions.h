#pragma once

#include <torchgen_lib/ufunc.h>

namespace same_work::ufunc {

template <class T>
C10_HOST_DEVICE T mul(T a, T b) {
  return a * b;
}

template <class T>
C10_HOST_DEVICE T clamp_min(T x, T least) {
  return torchgen_lib::math::maximum(x, least);
}

} // namespace same_work::ufunc
