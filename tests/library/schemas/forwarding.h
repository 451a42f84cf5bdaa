#pragma once
// Lets a kernel of any signature hand its arguments to an operator that Python implements.

#include <ATen/core/dispatch/Dispatcher.h>
#include <torchgen_lib/detail/tensors.h>

namespace forwarding {

torch::jit::Stack call_python(const char* name, const char* overload, torch::jit::Stack stack);

// A result that is a reference is the argument with the same tensor.
template <class Result, class... Arguments>
Result unboxed(const c10::IValue& value, Arguments&... arguments) {
  if constexpr (std::is_reference_v<Result>) {
    at::Tensor* found = nullptr;
    const auto compare = [&](auto& argument) {
      if constexpr (std::is_same_v<decltype(argument), at::Tensor&>) {
        found = argument.is_same(value.toTensor()) ? &argument : found;
      }
    };
    (compare(arguments), ...);
    TORCH_CHECK(found != nullptr, "the result is no argument");
    return *found;
  } else {
    return value.to<Result>();
  }
}

template <class Result, class... Arguments>
Result forward(const char* name, const char* overload, Arguments&... arguments) {
  const auto results = call_python(name, overload, {c10::IValue(arguments)...});
  if constexpr (torchgen_lib::is_a<Result, std::tuple>) {
    return [&]<std::size_t... i>(std::index_sequence<i...>) {
      return Result{unboxed<std::tuple_element_t<i, Result>>(results[i], arguments...)...};
    }(std::make_index_sequence<std::tuple_size_v<Result>>());
  } else if constexpr (!std::is_void_v<Result>) {
    return unboxed<Result>(results[0], arguments...);
  }
}

} // namespace forwarding
