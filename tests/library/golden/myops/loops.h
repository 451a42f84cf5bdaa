#pragma once

#include <torchgen_lib/ufunc.h>

namespace myops::ufunc {

template <class T>
C10_HOST_DEVICE T softclip(T x, T limit) {
  return limit * torchgen_lib::math::tanh(x / limit);
}

template <class T>
C10_HOST_DEVICE T mix(T x, T y, T weight) {
  return x + weight * (y - x);
}

C10_HOST_DEVICE inline int64_t mix_integers(int64_t x, int64_t y, double weight) {
  return weight < 0.5 ? x : y;
}

template <class T>
T twice(T x) {
  return x + x;
}

template <class T>
struct Twice {
  C10_HOST_DEVICE T operator()(T x) const {
    return x + x;
  }
};

} // namespace myops::ufunc
