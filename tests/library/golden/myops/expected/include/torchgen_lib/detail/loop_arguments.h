#pragma once
// A ufunc's function takes a `float` argument as `T` or as `double`. In an integer loop, `T` would drop its fraction.

#include <c10/core/ScalarType.h>
#include <c10/util/Exception.h>

#include <cmath>
#include <concepts>
#include <limits>

namespace torchgen_lib {

// Finds out which of the two a function takes: in braces, this can be an argument only for a parameter of an integral `T`.
template <class T>
struct IntegerProbe {
  template <class Parameter>
    requires std::same_as<Parameter, T> && std::integral<T>
  operator Parameter() const;
};

template <std::integral T>
void check_is_value_of(const char* name, double value) {
  using Limits = std::numeric_limits<T>;
  TORCH_CHECK(
      value == std::trunc(value) && value >= static_cast<double>(Limits::min()) && value < std::ldexp(1.0, Limits::digits),
      "For input tensors of dtype ", c10::CppTypeToScalarType<T>::value, ", argument ", name,
      " must be a whole number from ", +Limits::min(), " to ", +Limits::max(), ", but got ", value, ".");
}

} // namespace torchgen_lib
