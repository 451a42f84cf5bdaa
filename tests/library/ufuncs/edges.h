#pragma once

#include <torchgen_lib/ufunc.h>

namespace myops::ufunc {

using namespace torchgen_lib::math;

template <class T>
C10_HOST_DEVICE T capped_sum(T a, T b) {
  return minimum(a + b, 255);
}

template <class T>
C10_HOST_DEVICE T above(T x, double level) {
  return where(x > level, x, 0);
}

template <class T>
C10_HOST_DEVICE T half_step(T x) {
  return ((x > 0) + (x >= 0)) / 2;
}

template <class T>
C10_HOST_DEVICE T multiply_add(T a, T b, T c) {
  return a * b + c;
}

template <class T>
C10_HOST_DEVICE T root(T x) {
  return pow(x, T(0.5));
}

// In the order of CURVES in value_checks.py. It has no branch, which could keep the loop from being vectorised.
template <class T>
C10_HOST_DEVICE T curve(T x, T y, int64_t which) {
  T result = 0;
  int index = 0;
  const auto offer = [&](T value) { result = where(T(which) == T(index++), value, result); };
  offer(acos(x)), offer(asin(x)), offer(atan(x)), offer(cos(x)), offer(cosh(x)), offer(erf(x)), offer(erfc(x));
  offer(exp(x)), offer(exp2(x)), offer(expm1(x)), offer(lgamma(x)), offer(log(x)), offer(log10(x)), offer(log1p(x));
  offer(log2(x)), offer(sin(x)), offer(sinh(x)), offer(tan(x)), offer(tanh(x));
  offer(atan2(x, y)), offer(hypot(x, y)), offer(pow(x, y)), offer(fmod(x, y));
  return result;
}

template <class T>
C10_HOST_DEVICE T quotient(T a, T b) {
  return a / b;
}

C10_HOST_DEVICE inline int16_t short_remainder(int16_t a, int16_t b) {
  a %= b;
  return a;
}

template <class T>
C10_HOST_DEVICE T by_parameters(T x, T divisor, int64_t parts) {
  return x / divisor + 12 / parts;
}

template <class T>
C10_HOST_DEVICE T guarded(T a, T b, bool by_where) {
  if (by_where) {
    return where(b == 0, 0, a / b);
  }
  return b == 0 ? 0 : a / b;
}

template <class T>
C10_HOST_DEVICE T power(T a, T b) {
  return pow(a, b);
}

// In the order of INTEGER_MATHS in value_checks.py.
template <class T>
C10_HOST_DEVICE T integer_maths(T x, T y, int64_t which) {
  const T small = x % 10;
  const T values[] = {
      abs(x), ceil(x), floor(x), trunc(x), fmod(x, y), pow(x, 2), pow(3, y), minimum(x, y), clamp(x, -y, 1LL << 60),
      T(sqrt(y)), T(100 * sigmoid(small)), T(100 * rsqrt(y)), T(exp(small)), T(hypot(small, y))};
  return values[which];
}

template <class T>
C10_HOST_DEVICE T shift_decimals(T x, int64_t places) {
  return x * pow(10, places);
}

template <class T>
C10_HOST_DEVICE T at_least(T x, T floor, T gain) {
  const auto product = maximum(x, floor) * gain;
  return product;
}

} // namespace myops::ufunc
