#pragma once
// Raises the error of a condition under `checks`.

#include <torchgen_lib/detail/described_values.h>

#include <sstream>

namespace torchgen_lib::described {

inline void show_arguments(std::ostream&, const char*) {}

template <class Value, class... Others>
void show_arguments(std::ostream& out, const char* before, const char* name, const Value& value, const Others&... others) {
  out << before << name << " is ";
  if constexpr (std::is_convertible_v<Value, OptionalTensor>) {
    const OptionalTensor tensor = value;
    out << (is_none(tensor) ? "None" : c10::str(tensor->scalar_type(), tensor->sym_sizes()));
  } else {
    out << value;
  }
  show_arguments(out, ", ", others...);
}

template <class... NamesAndValues>
[[noreturn, gnu::cold]] C10_NOINLINE void fail_check(const char* message, const NamesAndValues&... arguments) {
  std::ostringstream out;
  show_arguments(out, "; ", arguments...);
  TORCH_CHECK(false, message, out.str());
}

template <class... NamesAndValues>
C10_ALWAYS_INLINE void check(const Bool& condition, const char* message, const NamesAndValues&... arguments) {
  if (C10_UNLIKELY(!is_met(condition))) {
    fail_check(message, arguments...);
  }
}

} // namespace torchgen_lib::described
