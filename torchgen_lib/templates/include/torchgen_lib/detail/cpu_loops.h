#pragma once
// The CPU loops of a library's ufuncs. Like the CUDA ones, they compute Half and BFloat16 in float.

// This one must come first.
#include <torchgen_lib/detail/vectorizer.h>

#include <ATen/Dispatch.h>
#include <ATen/OpMathType.h>
#include <ATen/TensorIterator.h>
#include <ATen/cpu/vec/vec.h>
#include <ATen/native/DispatchStub.h>
#include <c10/core/Scalar.h>
#include <torchgen_lib/detail/division_checks.h>
#include <torchgen_lib/detail/elementwise.h>
#include <torchgen_lib/detail/loop_arguments.h>
#include <torchgen_lib/ufunc.h>

// PyTorch's REGISTER_DISPATCH leaves AVX-512 to the kernels that ask for it.
#ifdef CPU_CAPABILITY_AVX512
#define TORCHGEN_LIB_REGISTER_LOOP ALSO_REGISTER_AVX512_DISPATCH
#else
#define TORCHGEN_LIB_REGISTER_LOOP REGISTER_DISPATCH
#endif

namespace torchgen_lib::cpu_loops::inline CPU_CAPABILITY {

inline const char* describe(Fault fault) {
  switch (fault) {
    case Fault::division_by_zero:
      return "ZeroDivisionError: an integer was divided by zero";
    case Fault::division_overflow:
      return "the lowest integer of its type was divided by -1, which overflows";
    default:
      return "pow of two integers is an integer, so a negative exponent would give 0. Write the base as T(10) or 10.0";
  }
}

template <class scalar_t, size_t kInputs, class T>
void run_in_threads(const char* name, at::TensorIteratorBase& iter, DenseLoop<T> loop) {
  iter.for_each([&](char** data, const int64_t* strides, int64_t columns, int64_t rows) {
    RunningLoop running(std::is_integral_v<T>);
    if (setjmp(running.start) == 0) {
      run_strided<scalar_t, kInputs>(loop, data, strides, columns, rows);
    }
    TORCH_CHECK(running.fault == Fault::none, name, ": ", describe(running.fault));
  });
  iter.cast_outputs();
}

// A CPUVector loop: its author's function takes whole vectors, and the one for numbers takes what is left.
template <class T, class Function, size_t... I>
[[gnu::flatten]] void run_dense_vectors(const void* shared, T* output, const T* const* inputs, int64_t count) {
  using Vector = at::vec::Vectorized<T>;
  const Function function = *static_cast<const Function*>(shared);
  const T* const input[] = {inputs[I]...};
  int64_t i = 0;
  for (; i + Vector::size() <= count; i += Vector::size()) {
    function(Vector::loadu(input[I] + i)...).store(output + i);
  }
  for (; i < count; ++i) {
    output[i] = function(input[I][i]...);
  }
}

// Gives each element of the output what `function` returns for those of the inputs. `name` is for errors.
template <class scalar_t, size_t kInputs, bool kTakesVectors = false, class Function>
void for_each_element(const char* name, at::TensorIteratorBase& iter, const Function& function) {
  using T = at::opmath_type<scalar_t>;
  const auto run = []<size_t... I>(std::index_sequence<I...>) {
    if constexpr (kTakesVectors) {
      return &run_dense_vectors<T, Function, I...>;
    } else {
      return &run_dense<T, Function, I...>;
    }
  }(std::make_index_sequence<kInputs>());
  run_in_threads<scalar_t, kInputs>(name, iter, DenseLoop<T>{run, &function});
}

} // namespace torchgen_lib::cpu_loops::inline CPU_CAPABILITY
