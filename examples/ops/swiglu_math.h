#pragma once

#include <torchgen_lib/ufunc.h>

namespace myops::ufunc {
using namespace torchgen_lib::math;

template <class T>
C10_HOST_DEVICE T swiglu(T self, T up) {
  return self * sigmoid(self) * up;
}

template <class T>
C10_HOST_DEVICE T swiglu_backward(T grad_output, T self, T up) {
  const T s = sigmoid(self);
  return grad_output * up * s * (1 + self * (1 - s));
}

}  // namespace myops::ufunc
