// The inner loop of `add`, which native_functions.yaml names and the torch wheel does not ship.
#pragma once

#include <c10/macros/Macros.h>

#include <type_traits>

#ifndef __CUDACC__
#include <ATen/cpu/vec/vec.h>
#endif

namespace at::native::ufunc {

// Always inlined: this file is compiled once for each instruction set, and the linker would keep
// one out-of-line copy for all of them.
template <typename Number>
C10_HOST_DEVICE C10_ALWAYS_INLINE Number add(Number self, Number other, Number alpha) {
  if constexpr (std::is_same_v<Number, bool>) {
    return self || (alpha && other);
  }
#if defined(__FMA__) && !defined(__CUDACC__)
  // An optimiser fuses these two by itself. Asking for it gives a debug build the same rounding.
  else if constexpr (std::is_same_v<Number, float>) {
    return __builtin_fmaf(alpha, other, self);
  } else if constexpr (std::is_same_v<Number, double>) {
    return __builtin_fma(alpha, other, self);
  }
#endif
  else {
    const Number scaled = alpha * other;
    return self + scaled;
  }
}

#ifndef __CUDACC__
template <typename Lane>
C10_ALWAYS_INLINE vec::Vectorized<Lane> add(
    const vec::Vectorized<Lane>& self,
    const vec::Vectorized<Lane>& other,
    const vec::Vectorized<Lane>& alpha) {
  return vec::fmadd(other, alpha, self);
}
#endif

} // namespace at::native::ufunc
