#pragma once
// For a ufunc's function template: operations that work on a number and on a vector of numbers alike.

#include <c10/macros/Macros.h>
#include <c10/util/complex.h>

#include <cmath>
#include <concepts>
#include <type_traits>

#ifndef __CUDACC__
#include <ATen/cpu/vec/vec.h>
#endif

#define TORCHGEN_LIB_UNARY_FUNCTIONS(_)                                                                           \
  _(abs) _(acos) _(asin) _(atan) _(ceil) _(cos) _(cosh) _(erf) _(erfc) _(exp) _(exp2) _(expm1) _(floor) _(lgamma) \
  _(log) _(log10) _(log1p) _(log2) _(sin) _(sinh) _(sqrt) _(tan) _(tanh) _(trunc)
#define TORCHGEN_LIB_BINARY_FUNCTIONS(_) _(atan2) _(fmod) _(hypot) _(pow)

namespace torchgen_lib::math {

template <class T>
concept Number = std::is_arithmetic_v<T>;

#define TORCHGEN_LIB_FOR_NUMBERS(name) using std::name;
TORCHGEN_LIB_UNARY_FUNCTIONS(TORCHGEN_LIB_FOR_NUMBERS)
TORCHGEN_LIB_BINARY_FUNCTIONS(TORCHGEN_LIB_FOR_NUMBERS)
#undef TORCHGEN_LIB_FOR_NUMBERS

// The type of a choice between two numbers. A `double` constant does not widen a `float`.
template <Number A, Number B>
using Common = std::conditional_t<std::same_as<A, float> || std::same_as<B, float>, float, std::common_type_t<A, B>>;

template <Number A, Number B>
C10_HOST_DEVICE Common<A, B> where(bool condition, A a, B b) {
  return condition ? static_cast<Common<A, B>>(a) : static_cast<Common<A, B>>(b);
}

template <class T>
C10_HOST_DEVICE c10::complex<T> where(bool condition, c10::complex<T> a, c10::complex<T> b) {
  return condition ? a : b;
}

// As in PyTorch, a NaN wins.
template <Number A, Number B>
C10_HOST_DEVICE Common<A, B> minimum(A a, B b) {
  return where(a < b || a != a, a, b);
}

template <Number A, Number B>
C10_HOST_DEVICE Common<A, B> maximum(A a, B b) {
  return where(a > b || a != a, a, b);
}

#ifndef __CUDACC__

using at::vec::Vectorized;

#define TORCHGEN_LIB_UNARY(name)                                       \
  template <class T>                                                   \
  Vectorized<T> name(const Vectorized<T>& x) {                         \
    return x.name();                                                   \
  }
TORCHGEN_LIB_UNARY_FUNCTIONS(TORCHGEN_LIB_UNARY)
#undef TORCHGEN_LIB_UNARY

// Lets either operand of `function` be a plain number.
#define TORCHGEN_LIB_MIXED(function, result)                           \
  template <class T, Number N>                                         \
  Vectorized<T> function(const Vectorized<T>& a, N number) {           \
    const Vectorized<T> b(static_cast<T>(number));                     \
    return result;                                                     \
  }                                                                    \
  template <class T, Number N>                                         \
  Vectorized<T> function(N number, const Vectorized<T>& b) {           \
    const Vectorized<T> a(static_cast<T>(number));                     \
    return result;                                                     \
  }
#define TORCHGEN_LIB_BINARY(name)                                      \
  template <class T>                                                   \
  Vectorized<T> name(const Vectorized<T>& a, const Vectorized<T>& b) { \
    return a.name(b);                                                  \
  }                                                                    \
  TORCHGEN_LIB_MIXED(name, a.name(b))
TORCHGEN_LIB_BINARY_FUNCTIONS(TORCHGEN_LIB_BINARY)
TORCHGEN_LIB_MIXED(minimum, at::vec::minimum(a, b))
TORCHGEN_LIB_MIXED(maximum, at::vec::maximum(a, b))
TORCHGEN_LIB_MIXED(operator+, a + b)
TORCHGEN_LIB_MIXED(operator-, a - b)
TORCHGEN_LIB_MIXED(operator*, a * b)
TORCHGEN_LIB_MIXED(operator/, a / b)
TORCHGEN_LIB_MIXED(operator<, a < b)
TORCHGEN_LIB_MIXED(operator<=, a <= b)
TORCHGEN_LIB_MIXED(operator>, a > b)
TORCHGEN_LIB_MIXED(operator>=, a >= b)
TORCHGEN_LIB_MIXED(operator==, a == b)
TORCHGEN_LIB_MIXED(operator!=, a != b)
#undef TORCHGEN_LIB_BINARY
#undef TORCHGEN_LIB_MIXED

// A comparison of vectors gives a mask of bits, not ones and zeros: use it only as a condition.
template <class T, class A, class B>
Vectorized<T> where(const Vectorized<T>& condition, const A& a, const B& b) {
  return Vectorized<T>::blendv(Vectorized<T>(b), Vectorized<T>(a), condition);
}

template <class T>
Vectorized<T> where(bool condition, const Vectorized<T>& a, const Vectorized<T>& b) {
  return condition ? a : b;
}

#endif

// PyTorch's own `clamp` of three vectors is the better match where it applies.
template <class T, class Low, class High>
C10_HOST_DEVICE T clamp(const T& x, const Low& low, const High& high) {
  return minimum(maximum(x, low), high);
}

template <class T>
C10_HOST_DEVICE T rsqrt(const T& x) {
  return T(1) / sqrt(x);
}

template <class T>
C10_HOST_DEVICE T sigmoid(const T& x) {
  return T(1) / (T(1) + exp(T(0) - x));
}

} // namespace torchgen_lib::math

#undef TORCHGEN_LIB_UNARY_FUNCTIONS
#undef TORCHGEN_LIB_BINARY_FUNCTIONS
