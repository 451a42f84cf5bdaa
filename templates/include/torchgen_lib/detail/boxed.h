#pragma once
// Lets a C++ signature have the schema types that PyTorch's own unboxed calls cannot carry.

#include <ATen/core/Dict.h>
#include <ATen/core/List.h>
#include <ATen/core/boxing/impl/make_boxed_from_unboxed_functor.h>
#include <ATen/core/function_schema.h>
#include <ATen/core/ivalue.h>
#include <torch/csrc/jit/frontend/function_schema_parser.h>
#include <torchgen_lib/detail/tensors.h>

#include <algorithm>
#include <string>

namespace torchgen_lib {

// A string as a template argument.
template <std::size_t size>
struct TypeText {
  constexpr TypeText(const char (&text)[size]) { std::copy_n(text, size, characters); }
  char characters[size];
};

// A value of the schema type `text`, such as a custom class, `Any` or a `Union`.
// Make one from anything that makes an IValue, and read it with `to<T>()`.
template <TypeText text>
struct Boxed {
  using is_boxed = std::true_type;

  Boxed() = default;

  template <class T>
    requires(!IsBoxed<std::decay_t<T>> && std::is_constructible_v<c10::IValue, T>)
  Boxed(T&& content) : value(std::forward<T>(content)) {}

  template <class T>
  T to() const {
    return value.to<T>();
  }

  operator c10::IValue() const { return value; }

  // PyTorch compares this with the schema when a kernel is registered. A custom class must be registered by then.
  static const c10::Argument& declaration() {
    static const auto schema = torch::jit::parseSchema(std::string("f(") + text.characters + " x) -> ()");
    return schema.arguments()[0];
  }

  c10::IValue value;
};

// `IValue::to` finds this by its argument's namespace.
template <TypeText text>
Boxed<text> generic_to(c10::IValue value, c10::_fake_type<Boxed<text>>) {
  return Boxed<text>(std::move(value));
}

template <class T>
concept IsStringView = std::is_same_v<T, std::string_view> || std::is_same_v<T, std::optional<std::string_view>>;

} // namespace torchgen_lib

template <torchgen_lib::TypeText text, bool fake>
struct c10::detail::getMaybeFakeTypePtr_<torchgen_lib::Boxed<text>, fake> final {
  static const c10::TypePtr& call() {
    const auto& declaration = torchgen_lib::Boxed<text>::declaration();
    return fake ? declaration.type() : declaration.real_type();
  }
};

// PyTorch would move a list of strings off the stack and free it, and the kernel would read views of freed strings.
template <torchgen_lib::IsStringView T, bool allows_deprecated_types>
struct c10::impl::ivalue_to_arg<std::vector<T>, allows_deprecated_types> final {
  static std::vector<T> call(const c10::IValue& value) { return value.to<std::vector<T>>(); }
};

template <torchgen_lib::IsStringView T, bool allows_deprecated_types>
struct c10::impl::ivalue_to_arg<c10::OptionalArray<T>, allows_deprecated_types> final {
  static c10::OptionalArray<T> call(const c10::IValue& value) { return value.to<c10::OptionalArray<T>>(); }
};
