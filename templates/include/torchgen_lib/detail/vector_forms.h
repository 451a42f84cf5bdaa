#pragma once
// Tells gcc which functions of <cmath> it can call for a whole vector.
//
// The attribute `simd` says that a function has vector forms, under the names that the processor's vector ABI gives them.
// Here those names are made to stand for the Sleef functions that PyTorch exports, or for those of vector_math.h.

#include <torchgen_lib/detail/vector_math.h>

#include <cmath>

#define TORCHGEN_LIB_ALIAS(form, name, target) __asm__(".set _ZGV" form "_" name ", " target);

// A form for a short vector is that for a longer one, since one register is the low half of the other.
#ifdef __aarch64__

// A vector form must preserve more registers than Sleef's functions do. So the name stands for a function that saves
// them around the call.
#define TORCHGEN_LIB_SAVING(name, shape, arity, target)                                                \
  namespace torchgen_lib::vector_math {                                                                \
  shape target_##name(TORCHGEN_LIB_##arity(shape x, shape y)) __asm__(target);                         \
  [[gnu::aarch64_vector_pcs]] static shape saving_##name(TORCHGEN_LIB_##arity(shape x, shape y))       \
      __asm__("torchgen_lib_saving_" #name);                                                           \
  [[gnu::aarch64_vector_pcs, gnu::used]] static shape saving_##name(TORCHGEN_LIB_##arity(shape x, shape y)) { \
    return target_##name(TORCHGEN_LIB_##arity(x, y));                                                  \
  }                                                                                                    \
  }
#define TORCHGEN_LIB_FLOAT_FORMS(name, arity, stem, suffix)           \
  TORCHGEN_LIB_SAVING(name, f4, arity, stem "f4" suffix)              \
  TORCHGEN_LIB_ALIAS("nN2" #arity, #name, "torchgen_lib_saving_" #name) \
  TORCHGEN_LIB_ALIAS("nN4" #arity, #name, "torchgen_lib_saving_" #name)
#define TORCHGEN_LIB_DOUBLE_FORMS(name, arity, stem, suffix)          \
  TORCHGEN_LIB_SAVING(name, d2, arity, stem "d2" suffix)              \
  TORCHGEN_LIB_ALIAS("nN1" #arity, #name, "torchgen_lib_saving_" #name) \
  TORCHGEN_LIB_ALIAS("nN2" #arity, #name, "torchgen_lib_saving_" #name)

#else

#ifdef __AVX512F__
#define TORCHGEN_LIB_ALIAS_512 TORCHGEN_LIB_ALIAS
#else
#define TORCHGEN_LIB_ALIAS_512(form, name, target)
#endif
#define TORCHGEN_LIB_FLOAT_FORMS(name, arity, stem, suffix) \
  TORCHGEN_LIB_ALIAS("bN4" #arity, #name, stem "f8" suffix) \
  TORCHGEN_LIB_ALIAS("dN8" #arity, #name, stem "f8" suffix) \
  TORCHGEN_LIB_ALIAS_512("eN16" #arity, #name, stem "f16" suffix)
#define TORCHGEN_LIB_DOUBLE_FORMS(name, arity, stem, suffix) \
  TORCHGEN_LIB_ALIAS("bN2" #arity, #name, stem "d4" suffix)  \
  TORCHGEN_LIB_ALIAS("dN4" #arity, #name, stem "d4" suffix)  \
  TORCHGEN_LIB_ALIAS_512("eN8" #arity, #name, stem "d8" suffix)

#endif

#define TORCHGEN_LIB_DECLARE(T, name, arity) \
  extern "C" __attribute__((simd("notinbranch"), const)) T name(TORCHGEN_LIB_##arity(T, T)) noexcept;
#define TORCHGEN_LIB_FLOAT(name, arity, prefix, suffix) \
  TORCHGEN_LIB_DECLARE(float, name##f, arity)           \
  TORCHGEN_LIB_FLOAT_FORMS(name##f, arity, prefix #name, suffix)
#define TORCHGEN_LIB_DOUBLE(name, arity, prefix, suffix) \
  TORCHGEN_LIB_DECLARE(double, name, arity)              \
  TORCHGEN_LIB_DOUBLE_FORMS(name, arity, prefix #name, suffix)
#define TORCHGEN_LIB_BOTH(...) TORCHGEN_LIB_FLOAT(__VA_ARGS__) TORCHGEN_LIB_DOUBLE(__VA_ARGS__)
// The ABI writes a `v` for each argument.
#define TORCHGEN_LIB_v(first, second) first
#define TORCHGEN_LIB_vv(first, second) first, second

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
#undef TORCHGEN_LIB_SAVING
#undef TORCHGEN_LIB_FLOAT_FORMS
#undef TORCHGEN_LIB_DOUBLE_FORMS
#undef TORCHGEN_LIB_DECLARE
#undef TORCHGEN_LIB_FLOAT
#undef TORCHGEN_LIB_DOUBLE
#undef TORCHGEN_LIB_BOTH
#undef TORCHGEN_LIB_v
#undef TORCHGEN_LIB_vv
