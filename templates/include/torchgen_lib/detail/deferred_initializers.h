#pragma once
// A ufunc's header may have global variables. The loader would run their initialisers on any processor, even those that
// were compiled for AVX-512. So the build step `isolate` moves them to a section for their instruction set, and they run
// before that set's first loop.

#include <c10/macros/Macros.h>

#pragma GCC visibility push(hidden)

#ifdef CPU_CAPABILITY_DEFAULT

namespace torchgen_lib::inline CPU_CAPABILITY {
inline void run_deferred_initializers() {}
} // namespace torchgen_lib::inline CPU_CAPABILITY

#else

// The linker defines these at the two ends of the section. Both are null if there is no such section.
#define TORCHGEN_LIB_FIRST C10_CONCATENATE(__start_torchgen_lib_initializers_, CPU_CAPABILITY)
#define TORCHGEN_LIB_END C10_CONCATENATE(__stop_torchgen_lib_initializers_, CPU_CAPABILITY)
extern "C" [[gnu::weak]] void (*const TORCHGEN_LIB_FIRST[])();
extern "C" [[gnu::weak]] void (*const TORCHGEN_LIB_END[])();

namespace torchgen_lib::inline CPU_CAPABILITY {

inline void run_deferred_initializers() {
  [[maybe_unused]] static const bool have_run = [] {
    for (auto* initializer = TORCHGEN_LIB_FIRST; initializer != TORCHGEN_LIB_END; ++initializer) {
      (*initializer)();
    }
    return true;
  }();
}

} // namespace torchgen_lib::inline CPU_CAPABILITY

#undef TORCHGEN_LIB_FIRST
#undef TORCHGEN_LIB_END
#endif

#pragma GCC visibility pop
