#pragma once
// The CPU loops of a library's ufuncs. Like the CUDA ones, they compute Half and BFloat16 in float.

#include <ATen/Dispatch.h>
#include <ATen/OpMathType.h>
#include <ATen/TensorIterator.h>
#include <ATen/cpu/vec/functional.h>
#include <ATen/cpu/vec/vec.h>
#include <ATen/native/DispatchStub.h>
#include <ATen/native/cpu/Loops.h>
#include <c10/core/Scalar.h>
#include <torchgen_lib/ufunc.h>

// PyTorch's REGISTER_DISPATCH leaves AVX-512 to the kernels that ask for it.
#ifdef CPU_CAPABILITY_AVX512
#define TORCHGEN_LIB_REGISTER_LOOP ALSO_REGISTER_AVX512_DISPATCH
#else
#define TORCHGEN_LIB_REGISTER_LOOP REGISTER_DISPATCH
#endif

namespace torchgen_lib::cpu_loops {

using at::TensorIteratorBase;
using at::native::cpu_kernel;
using at::native::cpu_kernel_vec;
using math::Lanes;

// Applies `function` to vectors of `scalar_t` by way of vectors of `opmath_type<scalar_t>`.
template <class scalar_t, class Function, class... Vectors>
C10_ALWAYS_INLINE at::vec::Vectorized<scalar_t> in_opmath(const Function& function, const Vectors&... inputs) {
  if constexpr (std::is_same_v<scalar_t, at::opmath_type<scalar_t>>) {
    return function(inputs...);
  } else {
    static_assert(c10::is_reduced_floating_point_v<scalar_t>, "this dtype has no vectorised loop: write ScalarOnly");
    const auto by_halves = [&](const auto&... halves) {
      const at::vec::Vectorized<float> low = function(std::get<0>(halves)...), high = function(std::get<1>(halves)...);
      return at::vec::convert_from_float<scalar_t>(low, high);
    };
    return by_halves(at::vec::convert_to_float<scalar_t>(inputs)...);
  }
}

} // namespace torchgen_lib::cpu_loops
