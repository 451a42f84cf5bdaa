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

// Each instruction set has a class of its own, or the linker would take one's functions for another's.
inline namespace CPU_CAPABILITY {

// Several numbers at once, which behave as one does. With PyTorch's own vectors, a comparison gives a mask of bits, so
// `grad * (x > y)` would be NaN; and they do not mix with plain numbers.
template <class T>
struct Lanes {
  using Vector = at::vec::Vectorized<T>;

  Lanes(const Vector& values) : vector(values) {}
  Lanes(T number) : vector(number) {}
  template <Number N>
  Lanes(N number) : vector(static_cast<T>(number)) {
    static_assert(
        std::is_integral_v<N> || !std::is_integral_v<T>,
        "a vector of integers cannot compute with a fraction: give the integer dtypes a ScalarOnly loop");
  }
  operator Vector() const { return vector; }

#define TORCHGEN_LIB_OPERATOR(symbol, result) \
  friend Lanes operator symbol(const Lanes& a, const Lanes& b) { return result; }
#define TORCHGEN_LIB_ARITHMETIC(symbol)                   \
  TORCHGEN_LIB_OPERATOR(symbol, a.vector symbol b.vector) \
  Lanes& operator symbol##=(const Lanes& other) { return *this = *this symbol other; }
  TORCHGEN_LIB_ARITHMETIC(+)
  TORCHGEN_LIB_ARITHMETIC(-)
  TORCHGEN_LIB_ARITHMETIC(*)
  TORCHGEN_LIB_ARITHMETIC(/)
  TORCHGEN_LIB_OPERATOR(==, a.vector.eq(b.vector))
  TORCHGEN_LIB_OPERATOR(!=, a.vector.ne(b.vector))
  TORCHGEN_LIB_OPERATOR(<, a.vector.lt(b.vector))
  TORCHGEN_LIB_OPERATOR(<=, a.vector.le(b.vector))
  TORCHGEN_LIB_OPERATOR(>, a.vector.gt(b.vector))
  TORCHGEN_LIB_OPERATOR(>=, a.vector.ge(b.vector))
  TORCHGEN_LIB_OPERATOR(&&, (a != 0) * (b != 0))
  TORCHGEN_LIB_OPERATOR(||, (a != 0) + (b != 0) != 0)
#undef TORCHGEN_LIB_ARITHMETIC
#undef TORCHGEN_LIB_OPERATOR
  Lanes operator-() const { return vector.neg(); }
  Lanes operator!() const { return *this == 0; }

  Vector vector;
};

} // namespace CPU_CAPABILITY

template <class T>
using AsLanes = std::type_identity_t<Lanes<T>>;

#define TORCHGEN_LIB_UNARY(name)     \
  template <class T>                 \
  Lanes<T> name(const Lanes<T>& x) { \
    return x.vector.name();          \
  }
TORCHGEN_LIB_UNARY_FUNCTIONS(TORCHGEN_LIB_UNARY)
#undef TORCHGEN_LIB_UNARY

// Either operand may be a plain number.
#define TORCHGEN_LIB_MIXED(name, result)                    \
  template <class T>                                        \
  Lanes<T> name(const Lanes<T>& a, const AsLanes<T>& b) {   \
    return result;                                          \
  }                                                         \
  template <class T, Number N>                              \
  Lanes<T> name(N a, const Lanes<T>& b) {                   \
    return name(Lanes<T>(a), b);                            \
  }
#define TORCHGEN_LIB_BINARY(name) TORCHGEN_LIB_MIXED(name, a.vector.name(b.vector))
TORCHGEN_LIB_BINARY_FUNCTIONS(TORCHGEN_LIB_BINARY)
TORCHGEN_LIB_MIXED(minimum, at::vec::minimum(a.vector, b.vector))
TORCHGEN_LIB_MIXED(maximum, at::vec::maximum(a.vector, b.vector))
#undef TORCHGEN_LIB_BINARY
#undef TORCHGEN_LIB_MIXED

template <class T>
Lanes<T> where(const Lanes<T>& condition, const AsLanes<T>& a, const AsLanes<T>& b) {
  using Vector = typename Lanes<T>::Vector;
  return Vector::blendv(a.vector, b.vector, condition.vector == Vector(T(0)));
}

template <class T>
Lanes<T> where(bool condition, const Lanes<T>& a, const AsLanes<T>& b) {
  return condition ? a : b;
}

#endif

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
  return T(1) / (T(1) + exp(-x));
}

} // namespace torchgen_lib::math

#undef TORCHGEN_LIB_UNARY_FUNCTIONS
#undef TORCHGEN_LIB_BINARY_FUNCTIONS
