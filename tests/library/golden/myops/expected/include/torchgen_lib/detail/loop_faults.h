#pragma once
// How integer arithmetic that has no result leaves a CPU loop.

#include <csetjmp>
#include <utility>

namespace torchgen_lib::cpu_loops {

enum class Fault { none, division_by_zero, division_overflow, inexact_power };

// The loop that this thread is running. A fault jumps back to it: the compiler takes a division for something that
// cannot throw, so an exception would end the process.
struct [[gnu::visibility("hidden")]] RunningLoop {
  explicit RunningLoop(bool is_integral) : is_integral(is_integral), outer(std::exchange(current, this)) {}
  RunningLoop(const RunningLoop&) = delete;
  ~RunningLoop() { current = outer; }

  [[noreturn]] void leave(Fault reason) {
    fault = reason;
    std::longjmp(start, 1);
  }

  static inline thread_local RunningLoop* current = nullptr;
  const bool is_integral;
  RunningLoop* const outer;
  volatile Fault fault = Fault::none;
  std::jmp_buf start;
};

// `pow(10, -2)` is the integer 0, and `pow(10, 20)` wraps. In a floating loop, its author cannot have meant that.
inline void refuse_inexact_power() {
  if (RunningLoop::current && !RunningLoop::current->is_integral) {
    RunningLoop::current->leave(Fault::inexact_power);
  }
}

} // namespace torchgen_lib::cpu_loops
