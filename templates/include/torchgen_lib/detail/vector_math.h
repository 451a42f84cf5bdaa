#pragma once
// The vector functions for which Sleef's will not do: its erf is slow, and the others are right only in part of their range.

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace torchgen_lib::vector_math {
namespace {

template <class Vector>
using Element = std::remove_cvref_t<decltype(Vector()[0])>;

template <class Vector>
Vector magnitude(Vector x) {
  return x < 0 ? -x : x;
}

// The coefficients start with that of the highest power.
template <class Vector, class... Lower>
Vector polynomial(Vector x, float highest, Lower... lower) {
  Vector sum = Vector() + highest;
  ((sum = sum * x + lower), ...);
  return sum;
}

// Within about 2 ulp. The polynomials are minimax fits: of erf(x) / x - 1 below 1, and of the fourth root of erfc(x) from
// there to 4, where erf(x) rounds to 1.
template <class Vector>
Vector float_erf(Vector x) {
  const Vector small =
      x + x * polynomial(x * x, -5.63126698e-4f, 4.91751777e-3f, -2.67112851e-2f, 0.11280179f, -0.37612325f, 0.128379121f);
  const Vector size = magnitude(x);
  const Vector root = polynomial(
      size > 4 ? 3 : size - 1,
      -1.6164007e-4f, 1.8517155e-3f, -6.23642001e-3f, -3.16857919e-3f, 5.05910255e-2f, 4.36460087e-3f, -0.415488183f,
      0.629769564f);
  const Vector large = 1 - (root * root) * (root * root);
  return size >= 1 ? (x < 0 ? -large : large) : small;
}

// Not inlined, or gcc would vectorise the loop below by calling the very function that it is part of.
template <class Function, class... Numbers>
[[gnu::noipa]] auto for_one_lane(Function function, Numbers... inputs) {
  return function(inputs...);
}

// True if a comparison of vectors holds in every lane.
template <class Mask>
bool all_lanes(Mask mask) {
#ifdef __x86_64__
  using Bytes [[gnu::vector_size(32)]] = char;
  Bytes halves[sizeof(Mask) / 32];
  std::memcpy(halves, &mask, sizeof(Mask));
  return __builtin_ia32_pmovmskb256(halves[0] & halves[sizeof(Mask) / 32 - 1]) == -1;
#else
  int64_t halves[2];
  std::memcpy(halves, &mask, sizeof(halves));
  return (halves[0] & halves[1]) == -1;
#endif
}

// Replaces the lanes of `result` that are not `trusted` with what the C library gives.
template <class Vector, class Mask, class Function, class... Inputs>
Vector mended(Vector result, Mask trusted, Function exact, Inputs... inputs) {
  if (!all_lanes(trusted)) [[unlikely]] {
    for (unsigned lane = 0; lane < sizeof(Vector) / sizeof(Element<Vector>); ++lane) {
      if (!trusted[lane]) {
        result[lane] = for_one_lane(exact, inputs[lane]...);
      }
    }
  }
  return result;
}

// Sleef's sinh and cosh overflow a little too soon.
template <class Vector>
auto is_far_from_overflow(Vector x) {
  constexpr Element<Vector> kLimit = sizeof(Element<Vector>) == sizeof(float) ? 88 : 709;
  return magnitude(x) < kLimit;
}

// Sleef's fmod is exact only while the quotient is moderate, and the divisor is a normal number.
template <class Vector>
auto has_moderate_quotient(Vector x, Vector y) {
  using Limits = std::numeric_limits<Element<Vector>>;
  constexpr Element<Vector> kLarge = 0x1p20;
  return (magnitude(x) < magnitude(y) * kLarge) & (magnitude(x) < Limits::max() / kLarge) &
      (magnitude(y) > Limits::min() * kLarge * kLarge * kLarge);
}

} // namespace

// vector_forms.h refers to these by their labels. A `shape` is as in Sleef's names: f8 is eight floats.
#define TORCHGEN_LIB_LABELLED(name, shape, ...)                          \
  static shape name(__VA_ARGS__) __asm__("torchgen_lib_" #name #shape); \
  [[gnu::used, gnu::flatten]] static shape name(__VA_ARGS__)
#define TORCHGEN_LIB_HYPERBOLIC(name, shape)                                                            \
  shape sleef_##name(shape) __asm__("Sleef_" #name #shape "_u10");                                      \
  TORCHGEN_LIB_LABELLED(name, shape, shape x) {                                                         \
    return mended(sleef_##name(x), is_far_from_overflow(x), [](auto a) { return std::name(a); }, x); \
  }
#define TORCHGEN_LIB_MENDED_FUNCTIONS(shape, T, bytes)                                                                \
  using shape [[gnu::vector_size(bytes)]] = T;                                                                        \
  TORCHGEN_LIB_HYPERBOLIC(cosh, shape)                                                                                \
  TORCHGEN_LIB_HYPERBOLIC(sinh, shape)                                                                                \
  shape sleef_fmod(shape, shape) __asm__("Sleef_fmod" #shape);                                                        \
  TORCHGEN_LIB_LABELLED(fmod, shape, shape x, shape y) {                                                              \
    return mended(sleef_fmod(x, y), has_moderate_quotient(x, y), [](T a, T b) { return std::fmod(a, b); }, x, y); \
  }
#define TORCHGEN_LIB_FUNCTIONS(floats, doubles, bytes)  \
  TORCHGEN_LIB_MENDED_FUNCTIONS(floats, float, bytes)   \
  TORCHGEN_LIB_MENDED_FUNCTIONS(doubles, double, bytes) \
  TORCHGEN_LIB_LABELLED(erf, floats, floats x) {        \
    return float_erf(x);                                \
  }

#ifdef __aarch64__
TORCHGEN_LIB_FUNCTIONS(f4, d2, 16)
#else
TORCHGEN_LIB_FUNCTIONS(f8, d4, 32)
#endif
#ifdef __AVX512F__
TORCHGEN_LIB_FUNCTIONS(f16, d8, 64)
#endif

#undef TORCHGEN_LIB_LABELLED
#undef TORCHGEN_LIB_HYPERBOLIC
#undef TORCHGEN_LIB_MENDED_FUNCTIONS
#undef TORCHGEN_LIB_FUNCTIONS

} // namespace torchgen_lib::vector_math
