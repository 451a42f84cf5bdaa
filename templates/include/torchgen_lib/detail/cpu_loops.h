#pragma once
// The CPU loops of a library's ufuncs. Like the CUDA ones, they compute Half and BFloat16 in float.
//
// To be quick to compile, it includes nothing of PyTorch but its macros. A source that needs more has first included
// torch_numbers.h, or the header of a dtype.

// This one must come first.
#include <torchgen_lib/detail/vectorizer.h>

#define TORCHGEN_LIB_IN_CPU_LOOPS
#include <torchgen_lib/detail/deferred_initializers.h>
#include <torchgen_lib/detail/dense_loops.h>
#include <torchgen_lib/detail/division_checks.h>
#include <torchgen_lib/detail/elements.h>
#include <torchgen_lib/detail/strided_loop.h>
#include <torchgen_lib/ufunc.h>

#include <utility>

namespace torchgen_lib::cpu_loops::inline CPU_CAPABILITY {

// Gives each element of the output what `function` returns for those of the inputs. An element is `Stored` in memory,
// and the function computes with it as a `T`. If `Vector` is not void, the function also takes whole vectors as that.
template <class Stored, class T, size_t kInputs, class Vector = void, class Function>
void for_each_element(const Elements& elements, const Function& function) {
  torchgen_lib::run_deferred_initializers();
  const auto run = []<size_t... I>(std::index_sequence<I...>) {
    return &run_dense<Stored, T, Vector, Function, I...>;
  }(std::make_index_sequence<kInputs>());
  const DenseLoop loop{run, &function};
  elements.run(&run_strided<kInputs, sizeof(Stored)>, &loop);
}

} // namespace torchgen_lib::cpu_loops::inline CPU_CAPABILITY
