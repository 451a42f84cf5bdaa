#pragma once
// Tells gcc which functions of <cmath> it can call for a whole vector.
//
// The attribute `simd` says that a function has vector forms, under the names that the x86-64 vector ABI gives them.
// Here those names are made to stand for the Sleef functions that PyTorch exports, or for those of vector_math.h.

#include <torchgen_lib/detail/vector_math.h>

#include <cmath>

#define TORCHGEN_LIB_ALIAS(form, name, target) __asm__(".set _ZGV" form "_" name ", " target);
#ifdef __AVX512F__
#define TORCHGEN_LIB_ALIAS_512 TORCHGEN_LIB_ALIAS
#else
#define TORCHGEN_LIB_ALIAS_512(form, name, target)
#endif

// PyTorch exports no form for 128 bits. That for 256 serves, since one register is the low half of the other.
#define TORCHGEN_LIB_FLOAT(name, arity, prefix, suffix)                                                   \
  extern "C" __attribute__((simd("notinbranch"), const)) float name##f(TORCHGEN_LIB_##arity(float)) noexcept; \
  TORCHGEN_LIB_ALIAS("bN4" #arity, #name "f", prefix #name "f8" suffix)                                    \
  TORCHGEN_LIB_ALIAS("dN8" #arity, #name "f", prefix #name "f8" suffix)                                    \
  TORCHGEN_LIB_ALIAS_512("eN16" #arity, #name "f", prefix #name "f16" suffix)
#define TORCHGEN_LIB_DOUBLE(name, arity, prefix, suffix)                                                  \
  extern "C" __attribute__((simd("notinbranch"), const)) double name(TORCHGEN_LIB_##arity(double)) noexcept; \
  TORCHGEN_LIB_ALIAS("bN2" #arity, #name, prefix #name "d4" suffix)                                        \
  TORCHGEN_LIB_ALIAS("dN4" #arity, #name, prefix #name "d4" suffix)                                        \
  TORCHGEN_LIB_ALIAS_512("eN8" #arity, #name, prefix #name "d8" suffix)
#define TORCHGEN_LIB_BOTH(...) TORCHGEN_LIB_FLOAT(__VA_ARGS__) TORCHGEN_LIB_DOUBLE(__VA_ARGS__)
// The ABI writes a `v` for each argument.
#define TORCHGEN_LIB_v(T) T
#define TORCHGEN_LIB_vv(T) T, T

// The accuracies are those of PyTorch's own kernels: `u10` is 1.0 ulp.
TORCHGEN_LIB_BOTH(acos, v, "Sleef_", "_u10")
TORCHGEN_LIB_BOTH(asin, v, "Sleef_", "_u10")
TORCHGEN_LIB_BOTH(atan, v, "Sleef_", "_u10")
TORCHGEN_LIB_BOTH(atan2, vv, "Sleef_", "_u10")
TORCHGEN_LIB_FLOAT(cos, v, "Sleef_", "_u35")
TORCHGEN_LIB_DOUBLE(cos, v, "Sleef_", "_u10")
TORCHGEN_LIB_BOTH(cosh, v, "torchgen_lib_", "")
TORCHGEN_LIB_FLOAT(erf, v, "torchgen_lib_", "")
TORCHGEN_LIB_DOUBLE(erf, v, "Sleef_", "_u10")
TORCHGEN_LIB_BOTH(erfc, v, "Sleef_", "_u15")
TORCHGEN_LIB_BOTH(exp, v, "Sleef_", "_u10")
TORCHGEN_LIB_BOTH(exp2, v, "Sleef_", "_u10")
TORCHGEN_LIB_BOTH(expm1, v, "Sleef_", "_u10")
TORCHGEN_LIB_BOTH(fmod, vv, "torchgen_lib_", "")
TORCHGEN_LIB_BOTH(hypot, vv, "Sleef_", "_u05")
TORCHGEN_LIB_BOTH(lgamma, v, "Sleef_", "_u10")
TORCHGEN_LIB_BOTH(log, v, "Sleef_", "_u10")
TORCHGEN_LIB_BOTH(log10, v, "Sleef_", "_u10")
TORCHGEN_LIB_BOTH(log1p, v, "Sleef_", "_u10")
TORCHGEN_LIB_BOTH(log2, v, "Sleef_", "_u10")
TORCHGEN_LIB_BOTH(pow, vv, "Sleef_", "_u10")
TORCHGEN_LIB_FLOAT(sin, v, "Sleef_", "_u35")
TORCHGEN_LIB_DOUBLE(sin, v, "Sleef_", "_u10")
TORCHGEN_LIB_BOTH(sinh, v, "torchgen_lib_", "")
TORCHGEN_LIB_BOTH(tan, v, "Sleef_", "_u10")
TORCHGEN_LIB_BOTH(tanh, v, "Sleef_", "_u10")

#undef TORCHGEN_LIB_ALIAS
#undef TORCHGEN_LIB_ALIAS_512
#undef TORCHGEN_LIB_FLOAT
#undef TORCHGEN_LIB_DOUBLE
#undef TORCHGEN_LIB_BOTH
#undef TORCHGEN_LIB_v
#undef TORCHGEN_LIB_vv
