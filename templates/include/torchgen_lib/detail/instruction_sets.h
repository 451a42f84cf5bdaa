#pragma once
// Chooses among the compiles of a ufunc's CPU loops. Each compile defines them in a namespace that is named after its
// instruction set.
//
// PyTorch's DispatchStub does the same job. But its layout depends on macros of PyTorch's own build, which a wheel does
// not record, and which differ between versions on Arm.

#include <c10/macros/Export.h>

#include <string>

#ifdef __x86_64__

namespace at {
// As in <ATen/Version.h>, which is slow to compile. It heeds the variable ATEN_CPU_CAPABILITY.
TORCH_API std::string get_cpu_capability();
} // namespace at

namespace torchgen_lib {

enum class InstructionSet { baseline, avx2, avx512 };

inline InstructionSet best_instruction_set() {
  const std::string capability = at::get_cpu_capability();
  if (capability == "AVX512") {
    return InstructionSet::avx512;
  }
  return capability == "AVX2" ? InstructionSet::avx2 : InstructionSet::baseline;
}

template <class Loops>
Loops* best_loops(Loops* baseline, Loops* avx2, Loops* avx512) {
  static const InstructionSet best = best_instruction_set();
  if (best == InstructionSet::avx512) {
    return avx512;
  }
  return best == InstructionSet::avx2 ? avx2 : baseline;
}

} // namespace torchgen_lib

#define TORCHGEN_LIB_DECLARE_LOOPS(...) \
  namespace DEFAULT { __VA_ARGS__; }    \
  namespace AVX2 { __VA_ARGS__; }       \
  namespace AVX512 { __VA_ARGS__; }
#define TORCHGEN_LIB_BEST_LOOPS(name) ::torchgen_lib::best_loops(&DEFAULT::name, &AVX2::name, &AVX512::name)

#else

// There is one compile. On aarch64 it has vector instructions, since every processor has NEON.
#define TORCHGEN_LIB_DECLARE_LOOPS(...) namespace DEFAULT { __VA_ARGS__; }
#define TORCHGEN_LIB_BEST_LOOPS(name) DEFAULT::name

#endif
