#pragma once
// Converts a number to the type that a library's existing function has for it, and raises if that loses the value.

#include <c10/util/Exception.h>
#include <c10/util/Type.h>

#include <cmath>
#include <concepts>
#include <limits>

namespace torchgen_lib::adapters {

// What an error says of the value that is being converted.
struct Subject {
  const char* operator_name;
  const char* argument; // Null for a result.
};

template <class... Words>
[[noreturn, gnu::cold]] C10_NOINLINE void fail(Subject subject, const Words... words) {
  const auto what = subject.argument ? c10::str("the argument '", subject.argument, "' ") : "the kernel's result ";
  C10_THROW_ERROR(Error, c10::str(subject.operator_name, ": ", what, words...));
}

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool>;

// An integer must keep its exact value. A floating-point number may be rounded, since that is what a user means by
// 1e-6 in any precision, but it may not become infinite or zero.
template <class To, class From>
C10_ALWAYS_INLINE bool fits(From value) {
  using Limits = std::numeric_limits<To>;
  if constexpr (std::integral<To>) {
    const auto narrowed = static_cast<To>(value);
    return static_cast<From>(narrowed) == value && (narrowed < To()) == (value < From());
  } else if constexpr (std::integral<From>) {
    // On x86-64 and AArch64, a long double holds every 64-bit integer.
    return static_cast<long double>(static_cast<To>(value)) == static_cast<long double>(value);
  } else if constexpr (sizeof(To) >= sizeof(From)) {
    return true;
  } else {
    // These are comparisons, since -ffast-math would remove a test for infinity.
    constexpr From half_step = From(Limits::max()) / (2 - From(Limits::epsilon())) * Limits::epsilon() / 2;
    const From size = std::abs(value);
    const bool overflows = size >= Limits::max() + half_step && size <= std::numeric_limits<From>::max();
    const bool underflows = size <= From(Limits::denorm_min()) / 2 && size > 0;
    return !overflows && !underflows;
  }
}

template <class To, class From>
C10_ALWAYS_INLINE To narrow(From value, Subject subject) {
  if (C10_UNLIKELY(!fits<To>(value))) {
    fail(subject, "has the value ", +value, ", which does not fit the C++ type ", c10::demangle_type<To>());
  }
  return static_cast<To>(value);
}

} // namespace torchgen_lib::adapters
