#pragma once
// The side of a ufunc's CPU kernel that needs ATen. It is the same for every ufunc, dtype and instruction set.

#include <ATen/TensorIterator.h>
#include <torchgen_lib/detail/elements.h>
#include <torchgen_lib/detail/loop_faults.h>

namespace torchgen_lib::cpu_loops {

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

// It is hidden, since each library has its own record of the running loop.
class __attribute__((visibility("hidden"))) TensorElements final : public Elements {
 public:
  // `name` is the operator's, for errors.
  TensorElements(const char* name, at::TensorIteratorBase& iter) : name_(name), iter_(iter) {}

  void run(Loop loop, const void* state) const override {
    const bool is_integral = c10::isIntegralType(iter_.common_dtype(), /*includeBool=*/true);
    iter_.for_each([&](char** data, const int64_t* strides, int64_t columns, int64_t rows) {
      RunningLoop running(is_integral);
      if (setjmp(running.start) == 0) {
        loop(state, Matrices{data, strides, columns, rows});
      }
      TORCH_CHECK(running.fault == Fault::none, name_, ": ", describe(running.fault));
    });
    iter_.cast_outputs();
  }

  // In the words of AT_DISPATCH_SWITCH.
  [[noreturn]] void refuse_dtype() const {
    C10_THROW_ERROR(NotImplementedError, c10::str("\"", name_, "\" not implemented for '", iter_.common_dtype(), "'"));
  }

 private:
  const char* name_;
  at::TensorIteratorBase& iter_;
};

} // namespace torchgen_lib::cpu_loops
