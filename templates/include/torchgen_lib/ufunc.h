#pragma once
// For a ufunc's function: PyTorch's elementwise operations on plain numbers, on the CPU and on CUDA.

#include <c10/macros/Macros.h>
#include <torchgen_lib/detail/loop_faults.h>

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

// The source of the CPU loops has included these already, if its ufuncs may need them.
#ifndef TORCHGEN_LIB_IN_CPU_LOOPS
#include <c10/util/complex.h>
#ifndef __CUDACC__
#include <ATen/cpu/vec/vec.h>
#endif
#endif

namespace torchgen_lib::math {

template <class T>
concept Number = std::is_arithmetic_v<T>;

namespace detail {
template <class T>
concept Complex = requires(T number) { number.imag(); };
} // namespace detail

using std::abs, std::ceil, std::floor, std::fmod, std::hypot, std::pow, std::sqrt, std::trunc;
using std::acos, std::asin, std::atan, std::atan2, std::cos, std::cosh, std::sin, std::sinh, std::tan, std::tanh;
using std::erf, std::erfc, std::exp, std::exp2, std::expm1, std::lgamma, std::log, std::log10, std::log1p, std::log2;

// The type of a choice between two numbers. A `double` constant does not widen a `float`.
template <Number A, Number B>
using Common = std::conditional_t<std::same_as<A, float> || std::same_as<B, float>, float, std::common_type_t<A, B>>;

template <Number A, Number B>
C10_HOST_DEVICE Common<A, B> where(bool condition, A a, B b) {
  using Result = Common<A, B>;
#ifndef __CUDACC__
  // Chooses by a mask: gcc turns a chain of `?:` into branches that it then fails to vectorise.
  if constexpr (std::same_as<Result, float> || std::same_as<Result, double>) {
    using Bits = std::conditional_t<std::same_as<Result, float>, uint32_t, uint64_t>;
    const Bits mask = -static_cast<Bits>(condition);
    const auto first = std::bit_cast<Bits>(static_cast<Result>(a));
    const auto second = std::bit_cast<Bits>(static_cast<Result>(b));
    return std::bit_cast<Result>((first & mask) | (second & ~mask));
  }
#endif
  return condition ? static_cast<Result>(a) : static_cast<Result>(b);
}

template <detail::Complex T>
C10_HOST_DEVICE T where(bool condition, T a, T b) {
  return condition ? a : b;
}

// As in PyTorch, a NaN wins.
template <Number A, Number B>
C10_HOST_DEVICE Common<A, B> minimum(A a, B b) {
  return where((a < b) | (a != a), a, b);
}

template <Number A, Number B>
C10_HOST_DEVICE Common<A, B> maximum(A a, B b) {
  return where((a > b) | (a != a), a, b);
}

template <class T, class Low, class High>
C10_HOST_DEVICE T clamp(const T& x, const Low& low, const High& high) {
  return minimum(maximum(x, low), high);
}

// The type of a result that has a fraction. For an integer it is `double`, as with `std::exp`.
template <class T>
using Fractional = std::conditional_t<std::integral<T>, double, T>;

template <class T>
C10_HOST_DEVICE Fractional<T> rsqrt(const T& x) {
  return Fractional<T>(1) / sqrt(x);
}

template <class T>
C10_HOST_DEVICE Fractional<T> sigmoid(const T& x) {
#ifdef __CUDA_ARCH__
  // An exact division has a branch, and as many instructions as all the rest. This one is within two ulp.
  if constexpr (std::same_as<T, float>) {
    return __fdividef(1, 1 + exp(-x));
  }
#endif
  return Fractional<T>(1) / (Fractional<T>(1) + exp(-static_cast<Fractional<T>>(x)));
}

// For integers, the `std::` forms of the rest go through `double`, which cannot hold every int64_t.

template <std::integral T>
C10_HOST_DEVICE constexpr T ceil(T x) {
  return x;
}

template <std::integral T>
C10_HOST_DEVICE constexpr T floor(T x) {
  return x;
}

template <std::integral T>
C10_HOST_DEVICE constexpr T trunc(T x) {
  return x;
}

template <std::integral A, std::integral B>
C10_HOST_DEVICE constexpr auto fmod(A a, B b) {
  return a % b;
}

namespace detail {

// It is `const` and not inlined, so that a loop computes a power of its parameters only once.
template <class T>
[[gnu::const, gnu::noinline]] C10_HOST_DEVICE constexpr T power_by_squaring(T base, uint64_t exponent) {
  T result = 1;
  for (; exponent != 0; exponent /= 2, base *= base) {
    if (exponent % 2 != 0) {
      result *= base;
    }
  }
  return result;
}

} // namespace detail

// As `torch.pow`: it wraps on overflow, and a negative exponent gives 0, unless the base is 1 or -1.
template <std::integral A, std::integral B>
C10_HOST_DEVICE constexpr auto pow(A base, B exponent) {
  using Result = decltype(base * exponent);
  const bool is_fraction = static_cast<int64_t>(exponent) < 0 && base != 1 && static_cast<int64_t>(base) != -1;
  const auto result = static_cast<Result>(detail::power_by_squaring<uint64_t>(base, exponent));
#ifndef __CUDA_ARCH__
  const double unwrapped = detail::power_by_squaring<double>(base, exponent);
  constexpr double kTooLarge = static_cast<double>(std::numeric_limits<Result>::max()) + 1;
  if (is_fraction | (unwrapped >= kTooLarge) | (unwrapped < -kTooLarge)) {
    cpu_loops::refuse_inexact_power();
  }
#endif
  return is_fraction ? Result(0) : result;
}

} // namespace torchgen_lib::math
