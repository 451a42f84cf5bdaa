#pragma once
// Lets the compiler vectorise a loop over plain numbers without changing a result. It comes before other includes,
// since it applies to the functions that follow it.

// Without this, `at::vec::Vectorized` on Arm calls the C library for each element, and not Sleef.
#if defined(__aarch64__) && !defined(AT_BUILD_ARM_VEC256_WITH_SLEEF)
#define AT_BUILD_ARM_VEC256_WITH_SLEEF
#endif

// Contraction is off: a fused multiply-add rounds once, so it would give another result on the processors that have it.
#ifdef __clang__
#pragma clang fp contract(off)
#else
#pragma GCC optimize("fp-contract=off", "no-trapping-math", "unswitch-loops")
// Loops alone: when gcc vectorises other code, it fuses a product into a sum whatever it is told.
#pragma GCC optimize("tree-loop-vectorize", "no-tree-slp-vectorize", "vect-cost-model=dynamic")

// gcc joins the sine and cosine of one value into a call that it cannot vectorise. Adding zero hides that they are of
// one value, and changes no cosine.
#define TORCHGEN_LIB_COS(cos, x) cos(x + 0.0f)
// In vectors alone, gcc takes `pow(x, 0.5)` for `sqrt(x)`, which differs from it at -0 and at minus infinity.
#define TORCHGEN_LIB_POW(pow, x, y) \
  pow(__builtin_constant_p(y) && y == 0.5f ? (x == -__builtin_inff() ? -x : x + 0.0f) : x, y)

// For `float`, <cmath> calls these built-ins. That for lgamma sets `signgam`, so it has no vector form.
#define __builtin_cosf(x) TORCHGEN_LIB_COS(__builtin_cosf, x)
#define __builtin_powf(x, y) TORCHGEN_LIB_POW(__builtin_powf, x, y)
#define __builtin_lgammaf lgammaf
#if defined(__AVX2__) && defined(__FMA__)
#include <torchgen_lib/detail/inline_exp.h>
#define __builtin_expf(x) (__builtin_constant_p(x) ? __builtin_expf(x) : ::torchgen_lib::vector_math::inline_exp(x))
#endif
#include <cmath>
#undef __builtin_cosf
#undef __builtin_expf
#undef __builtin_powf
#undef __builtin_lgammaf

#if defined(__AVX2__) || (defined(__aarch64__) && defined(__linux__))
#include <torchgen_lib/detail/vector_forms.h>
#endif

// For `double`, it has the C library's functions. A `gnu_inline` definition stands in for one within this source.
extern "C" [[gnu::gnu_inline, gnu::always_inline]] inline double cos(double x) noexcept {
  return TORCHGEN_LIB_COS(__builtin_cos, x);
}

extern "C" [[gnu::gnu_inline, gnu::always_inline]] inline double pow(double x, double y) noexcept {
  return TORCHGEN_LIB_POW(__builtin_pow, x, y);
}

#undef TORCHGEN_LIB_COS
#undef TORCHGEN_LIB_POW
#endif
