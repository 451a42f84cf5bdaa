#pragma once
// Converts a number to the type that a library's existing function has for it, and raises if that loses the value.
// It uses nothing of c10's library, which code for the stable ABI may not.

#include <cxxabi.h>
#include <torch/headeronly/macros/Macros.h>

#include <cmath>
#include <concepts>
#include <cstdlib>
#include <limits>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <typeinfo>

namespace torchgen_lib::adapters {

// What an error says of the value that is being converted.
struct Subject {
  const char* operator_name;
  const char* argument; // Null for a result.
};

template <class... Words>
[[noreturn, gnu::cold]] C10_NOINLINE void fail(Subject subject, const Words... words) {
  std::ostringstream message;
  message << subject.operator_name << ": ";
  if (subject.argument) {
    message << "the argument '" << subject.argument << "' ";
  } else {
    message << "the kernel's result ";
  }
  (message << ... << words);
  throw std::runtime_error(message.str());
}

template <class T>
[[gnu::cold]] std::string type_name() {
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(typeid(T).name(), {}, {}, {}), std::free);
  return name ? name.get() : typeid(T).name();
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
    // The largest integers round up to a power of two, which cannot be converted back.
    constexpr To too_large = To(std::numeric_limits<From>::max() / 2 + 1) * 2;
    const auto rounded = static_cast<To>(value);
    return rounded < too_large && static_cast<From>(rounded) == value;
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
    fail(subject, "has the value ", +value, ", which does not fit the C++ type ", type_name<To>());
  }
  return static_cast<To>(value);
}

} // namespace torchgen_lib::adapters
