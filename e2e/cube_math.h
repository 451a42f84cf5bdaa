#pragma once

#include <torchgen_lib/ufunc.h>

namespace myops::ufunc {

template <class T>
C10_HOST_DEVICE T cube(T x) {
  return x * x * x;
}

}  // namespace myops::ufunc
