#pragma once
// The CPU loops of a library's ufuncs. Like the CUDA ones, they compute Half and BFloat16 in float.

// This one must come first.
#include <torchgen_lib/detail/vectorizer.h>

#include <ATen/Dispatch.h>
#include <ATen/OpMathType.h>
#include <ATen/TensorIterator.h>
#include <c10/core/Scalar.h>
#include <torchgen_lib/detail/deferred_initializers.h>
#include <torchgen_lib/detail/dense_loops.h>
#include <torchgen_lib/detail/division_checks.h>
#include <torchgen_lib/detail/loop_arguments.h>
#include <torchgen_lib/detail/strided_loop.h>
#include <torchgen_lib/ufunc.h>

namespace torchgen_lib::cpu_loops::inline CPU_CAPABILITY {

inline const char* describe(Fault fault) {
  switch (fault) {
    case Fault::division_by_zero:
      return "ZeroDivisionError: an integer was divided by zero";
    case Fault::division_overflow:
      return "the lowest integer of its type was divided by -1, which overflows";
    default:
      return "pow of two integers is an integer, which cannot hold this power. Write the base as T(10) or 10.0";
  }
}

template <size_t kInputs, class scalar_t>
void run_in_threads(const char* name, at::TensorIteratorBase& iter, DenseLoop<scalar_t> loop) {
  iter.for_each([&](char** data, const int64_t* strides, int64_t columns, int64_t rows) {
    RunningLoop running(std::is_integral_v<scalar_t>);
    if (setjmp(running.start) == 0) {
      run_strided<kInputs>(loop, data, strides, columns, rows);
    }
    TORCH_CHECK(running.fault == Fault::none, name, ": ", describe(running.fault));
  });
  iter.cast_outputs();
}

// On Arm a division of integer vectors gets no check for zero, so integers always go to the function for plain numbers.
#ifdef __aarch64__
template <class T>
constexpr bool kCanUseVectors = !std::is_integral_v<T>;
#else
template <class T>
constexpr bool kCanUseVectors = true;
#endif

// Gives each element of the output what `function` returns for those of the inputs. `name` is for errors.
template <class scalar_t, size_t kInputs, bool kTakesVectors = false, class Function>
void for_each_element(const char* name, at::TensorIteratorBase& iter, const Function& function) {
  torchgen_lib::run_deferred_initializers();
  const auto run = []<size_t... I>(std::index_sequence<I...>) {
    return &run_dense<scalar_t, at::opmath_type<scalar_t>, kTakesVectors && kCanUseVectors<scalar_t>, Function, I...>;
  }(std::make_index_sequence<kInputs>());
  run_in_threads<kInputs>(name, iter, DenseLoop<scalar_t>{run, &function});
}

} // namespace torchgen_lib::cpu_loops::inline CPU_CAPABILITY
