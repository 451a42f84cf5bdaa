#pragma once

#include <torchgen_lib/ufunc.h>

namespace vec::ufunc {

using namespace torchgen_lib::math;

template <class T>
C10_HOST_DEVICE T blend(T start, T end, T weight, T gain, int64_t steps, bool negate) {
  const T value = gain * (start + weight * (end - start)) + steps;
  return negate ? -value : value;
}

template <class T>
C10_HOST_DEVICE T relu(T x, T floor) {
  return maximum(x, floor);
}

C10_HOST_DEVICE inline double branching_relu(double x, double floor) {
  return x < floor ? floor : x;
}

template <class T>
C10_HOST_DEVICE T scale(T x, T gain) {
  return pow(x, 2) / gain;
}

// In the order of MATHS in loops_checks.py.
template <class T>
C10_HOST_DEVICE T maths(T x, T y, int64_t which) {
  const T values[] = {
      abs(x - 1), acos(x), asin(x), atan(x), atan2(x, y), ceil(3 * x), cos(x), cosh(x), erf(x), erfc(x), exp(x),
      exp2(x), expm1(x), floor(x * 3), fmod(y, x), hypot(x, y), lgamma(x), log(x), log10(x), log1p(x), log2(x),
      pow(x, y), pow(x, T(2)), rsqrt(x), sigmoid(x), sin(x), sinh(x), sqrt(x), tan(x), tanh(x), trunc(3 * x),
      minimum(x, y), maximum(x, 0.5), clamp(x, 0.25, y), clamp(x, T(0.25), T(0.75)), where(x > 0.5, y, 2),
      where(0.5 >= x, 1, y), where(x < y, x, y), 1 - x / 2, 2 / x + 1,
      y * (x > 0.5), y * (x <= y), T((x > 0.3 && x < y) || !(y > 0.2)), pow(2.0f, x)};
  return values[which];
}

} // namespace vec::ufunc
