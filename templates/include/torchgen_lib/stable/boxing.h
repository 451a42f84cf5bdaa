#pragma once
// Moves values off and onto the stable ABI's stack. That is untyped, so the generator takes each type from the schema.

#include <dlfcn.h>
#include <torchgen_lib/stable/tensors.h>

#include <array>
#include <cstring>

#pragma GCC visibility push(hidden)

namespace torchgen_lib::stable {

// Takes over what the item of the stack owns.
template <class T>
C10_ALWAYS_INLINE T unbox(StableIValue item) {
  using torch::stable::detail::to;
  if constexpr (is_a<T, std::optional>) {
    const auto inner = to<std::optional<StableIValue>>(item);
    T value = inner ? T(stable::unbox<typename T::value_type>(*inner)) : T();
    if constexpr (std::is_same_v<T, std::optional<Tensor>>) {
      // A formula passes an absent tensor as an undefined one. A kernel should have only one kind of absence to test for.
      if (value && !value->defined()) {
        value.reset();
      }
    }
    return value;
  } else if constexpr (is_a<T, std::vector>) {
    const auto items = to<std::vector<StableIValue>>(item);
    T values;
    values.reserve(items.size());
    for (const auto inner : items) {
      values.push_back(stable::unbox<typename T::value_type>(inner));
    }
    return values;
  } else if constexpr (std::is_same_v<T, std::string>) {
    // The conversion in torch 2.11's headers leaks a copy of each string.
    const auto handle = to<StringHandle>(item);
    const char* data = nullptr;
    std::size_t length = 0;
    TORCH_ERROR_CODE_CHECK(torch_string_c_str(handle, &data));
    TORCH_ERROR_CODE_CHECK(torch_string_length(handle, &length));
    T value(data, length);
    TORCH_ERROR_CODE_CHECK(torch_delete_string(handle));
    return value;
  } else {
    return to<T>(item);
  }
}

template <class T>
C10_ALWAYS_INLINE StableIValue box(const T& value) {
  using torch::stable::detail::from;
  if constexpr (is_a<T, std::optional>) {
    return from(value ? std::optional<StableIValue>(stable::box(*value)) : std::nullopt);
  } else if constexpr (is_a<T, std::vector>) {
    // PyTorch's own conversion cannot take a vector of bools.
    std::vector<StableIValue> items;
    items.reserve(value.size());
    for (const typename T::value_type& item : value) {
      items.push_back(stable::box(item));
    }
    return from(items);
  } else {
    return from(value);
  }
}

// Calls an overload of ATen that has no name, and one result.
template <class Result, class... Arguments>
Result call_aten(const char* name, const Arguments&... arguments) {
  std::array<StableIValue, sizeof...(Arguments)> stack{stable::box(arguments)...};
  TORCH_ERROR_CODE_CHECK(torch_call_dispatcher(name, "", stack.data(), TORCH_ABI_VERSION));
  return stable::unbox<Result>(stack[0]);
}

inline Tensor clone(const Tensor& tensor) {
  return stable::call_aten<Tensor>("aten::clone", tensor, std::optional<torch::headeronly::MemoryFormat>());
}

// No exception crosses the stable ABI. So an error in ATen, or in the body of a `parallel_for`, arrives as a bare
// "API call failed". From 2.13, PyTorch keeps the message, which code for an older ABI must look up at run time.
[[noreturn, gnu::cold]] C10_NOINLINE inline void rethrow_with_cause(const char* op, const std::runtime_error& error) {
  if (!std::strstr(error.what(), " API call failed at ") || std::strstr(error.what(), "(originally from ")) {
    throw;
  }
  if (void* last_message = dlsym(RTLD_DEFAULT, "torch_exception_get_what_without_backtrace")) {
    stable::fail(op, ": ", reinterpret_cast<const char* (*)()>(last_message)(), " (originally from ", error.what(), ")");
  }
  stable::fail(
      op, ": a call of PyTorch has failed inside the kernel. Before 2.13, PyTorch prints the cause on the standard ",
      "error stream, and does not pass it on (originally from ", error.what(), ")");
}

} // namespace torchgen_lib::stable

#pragma GCC visibility pop
