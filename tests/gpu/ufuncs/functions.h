#pragma once

#include <torchgen_lib/ufunc.h>

namespace myops::ufunc {

template <class T>
C10_HOST_DEVICE T mix(T self, T alpha, T other, int64_t shift) {
  return self * alpha - other + T(shift);
}

C10_HOST_DEVICE inline bool and_not(bool self, bool, bool other, int64_t) {
  return self && !other;
}

template <class T>
C10_HOST_DEVICE T subtract_from(T self, T start) {
  return start - self;
}

template <class T>
C10_HOST_DEVICE T digits(T self, T tens, T hundreds) {
  return self + 10 * tens + 100 * hundreds;
}

} // namespace myops::ufunc
