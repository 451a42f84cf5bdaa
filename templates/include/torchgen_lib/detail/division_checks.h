#pragma once
// Turns an integer division that has no result into a fault of the running loop. On x86-64 it would kill the process,
// and on Arm it would give a number.
//
// The loops are compiled with -fsanitize=integer-divide-by-zero,signed-integer-overflow, so the compiler checks every
// division and calls the functions below. They are private to the source that includes this header: no sanitizer's
// library is linked, and one that the user turns on for other sources works as ever.

#include <torchgen_lib/detail/c_names.h>
#include <torchgen_lib/detail/loop_faults.h>

#include <cstdint>

namespace torchgen_lib::cpu_loops {

#define TORCHGEN_LIB_HANDLER(check, ...)                                            \
  static void on_##check(__VA_ARGS__) TORCHGEN_LIB_C_NAME("__ubsan_handle_" #check); \
  [[gnu::used]] static void on_##check(__VA_ARGS__)

TORCHGEN_LIB_HANDLER(divrem_overflow, void* /*place*/, uintptr_t /*dividend*/, uintptr_t divisor) {
  if (RunningLoop::current) {
    RunningLoop::current->leave(divisor == 0 ? Fault::division_by_zero : Fault::division_overflow);
  }
  // Outside a loop it ends the process. <csignal> would make macros of names such as `si_fd`.
  __builtin_trap();
}

// Under -fwrapv gcc checks nothing else. clang does, and the result wraps when these return.
TORCHGEN_LIB_HANDLER(add_overflow) {}
TORCHGEN_LIB_HANDLER(sub_overflow) {}
TORCHGEN_LIB_HANDLER(mul_overflow) {}
TORCHGEN_LIB_HANDLER(negate_overflow) {}

#undef TORCHGEN_LIB_HANDLER

} // namespace torchgen_lib::cpu_loops
