#pragma once
// Finds and replaces the tensors in an argument or a result of any type: optionals, lists, tuples and dicts of them.

#include <ATen/core/Dict.h>
#include <ATen/core/IListRef.h>
#include <ATen/core/List.h>
#include <ATen/core/Tensor.h>
#include <ATen/core/ivalue.h>
#include <c10/util/FunctionRef.h>

#include <optional>
#include <tuple>
#include <type_traits>
#include <vector>

namespace torchgen_lib {

using OptionalTensor = std::optional<at::Tensor>;

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Parameters>
inline constexpr bool is_a<Template<Parameters...>, Template> = true;

// See boxed.h.
template <class T>
concept IsBoxed = requires { typename T::is_boxed; };

// A list, but no string and no list of numbers.
template <class T>
concept IsListOfObjects = requires(const T& list) { list.begin(); } && !std::is_arithmetic_v<typename T::value_type>;

inline void for_each_boxed_tensor(const c10::IValue& value, c10::function_ref<void(const at::Tensor&)> visit) {
  if (value.isTensor()) {
    visit(value.toTensor());
  } else if (value.isList() || value.isTuple()) {
    for (const auto& item : value.isList() ? value.toListRef() : value.toTupleRef().elements().asArrayRef()) {
      for_each_boxed_tensor(item, visit);
    }
  } else if (value.isGenericDict()) {
    for (const auto& entry : value.toGenericDict()) {
      for_each_boxed_tensor(entry.key(), visit);
      for_each_boxed_tensor(entry.value(), visit);
    }
  }
}

// Visits each tensor in order. An absent `Tensor?` is an undefined tensor, unless it is inside an IValue.
template <class Visit, class Tensors>
C10_ALWAYS_INLINE void for_each_tensor(const Tensors& tensors, Visit&& visit) {
  if constexpr (std::is_same_v<Tensors, at::Tensor>) {
    visit(tensors);
  } else if constexpr (std::is_same_v<Tensors, OptionalTensor>) {
    tensors.has_value() ? visit(*tensors) : visit(at::Tensor());
  } else if constexpr (std::is_same_v<Tensors, c10::IValue>) {
    for_each_boxed_tensor(tensors, [&](const at::Tensor& tensor) { visit(tensor); });
  } else if constexpr (IsBoxed<Tensors>) {
    for_each_tensor(tensors.value, visit);
  } else if constexpr (is_a<Tensors, std::optional>) {
    if (tensors.has_value()) {
      for_each_tensor(*tensors, visit);
    }
  } else if constexpr (is_a<Tensors, std::tuple>) {
    std::apply([&](const auto&... parts) { (for_each_tensor(parts, visit), ...); }, tensors);
  } else if constexpr (is_a<Tensors, c10::Dict>) {
    for (const auto& entry : tensors) {
      for_each_tensor(entry.key(), visit);
      for_each_tensor(entry.value(), visit);
    }
  } else if constexpr (is_a<Tensors, c10::List>) {
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      for_each_tensor(tensors.get(i), visit);
    }
  } else if constexpr (IsListOfObjects<Tensors>) {
    for (const auto& tensor : tensors) {
      for_each_tensor(tensor, visit);
    }
  }
}

// Visits the tensors that are present.
template <class Visit, class... Tensors>
C10_ALWAYS_INLINE void for_each_present(Visit&& visit, const Tensors&... tensors) {
  (for_each_tensor(tensors, [&](const at::Tensor& tensor) { tensor.defined() ? visit(tensor) : void(); }), ...);
}

template <class Test, class... Tensors>
C10_ALWAYS_INLINE bool any_tensor(Test&& test, const Tensors&... tensors) {
  bool found = false;
  for_each_present([&](const at::Tensor& tensor) { found = found || test(tensor); }, tensors...);
  return found;
}

inline c10::IValue replace_boxed_tensors(
    const c10::IValue& value,
    c10::function_ref<at::Tensor(const at::Tensor&)> change) {
  if (!any_tensor([](const at::Tensor&) { return true; }, value)) {
    return value;
  }
  if (value.isList()) {
    c10::impl::GenericList list(value.toList().elementType());
    for (const auto& item : value.toListRef()) {
      list.push_back(replace_boxed_tensors(item, change));
    }
    return list;
  }
  if (value.isTuple()) {
    std::vector<c10::IValue> items;
    for (const auto& item : value.toTupleRef().elements()) {
      items.push_back(replace_boxed_tensors(item, change));
    }
    return c10::ivalue::Tuple::create(std::move(items));
  }
  if (value.isGenericDict()) {
    const auto entries = value.toGenericDict();
    c10::impl::GenericDict dict(entries.keyType(), entries.valueType());
    for (const auto& entry : entries) {
      auto key = replace_boxed_tensors(entry.key(), change);
      dict.insert(std::move(key), replace_boxed_tensors(entry.value(), change));
    }
    return dict;
  }
  return change(value.toTensor());
}

// A copy of any value, with `change` of each tensor that is present. It owns its lists, and converts to `Value`.
template <class Value, class Change>
auto replace_tensors(const Value& value, Change&& change) {
  if constexpr (std::is_same_v<Value, at::Tensor>) {
    return value.defined() ? at::Tensor(change(value)) : value;
  } else if constexpr (std::is_same_v<Value, OptionalTensor>) {
    return value.has_value() && value->defined() ? OptionalTensor(change(*value)) : std::nullopt;
  } else if constexpr (std::is_same_v<Value, c10::IValue>) {
    return replace_boxed_tensors(value, [&](const at::Tensor& tensor) -> at::Tensor { return change(tensor); });
  } else if constexpr (IsBoxed<Value>) {
    return Value(replace_tensors(value.value, change));
  } else if constexpr (is_a<Value, std::optional>) {
    return value.has_value() ? std::make_optional(replace_tensors(*value, change)) : std::nullopt;
  } else if constexpr (is_a<Value, std::tuple>) {
    return std::apply([&](const auto&... parts) { return Value{replace_tensors(parts, change)...}; }, value);
  } else if constexpr (is_a<Value, c10::Dict> || is_a<Value, c10::List>) {
    return replace_tensors(c10::IValue(value), change).template to<Value>();
  } else if constexpr (IsListOfObjects<Value>) {
    std::vector<std::decay_t<typename Value::value_type>> items;
    for (const auto& item : value) {
      items.push_back(replace_tensors(item, change));
    }
    return items;
  } else {
    return value;
  }
}

// The same, but an absent tensor becomes an undefined one, alone and in a vector.
template <class Tensors, class Change>
auto map_tensors(const Tensors& tensors, Change&& change) {
  if constexpr (std::is_same_v<Tensors, OptionalTensor>) {
    return replace_tensors(tensors, change).value_or(at::Tensor());
  } else if constexpr (std::is_same_v<Tensors, std::vector<OptionalTensor>>) {
    std::vector<at::Tensor> results;
    for_each_tensor(tensors, [&](const at::Tensor& tensor) { results.push_back(replace_tensors(tensor, change)); });
    return results;
  } else {
    return replace_tensors(tensors, change);
  }
}

// A value in the C++ type that a result of its schema type has, such as a vector for a list.
template <class Result, class Value>
Result as_result(const Value& value) {
  if constexpr (std::is_same_v<Result, Value>) {
    return value;
  } else {
    return c10::IValue(value).to<Result>();
  }
}

// The result that is an optional written argument if the caller gave one, and is new otherwise.
template <class Result, class Argument>
Result given_or(const Argument& argument, Result otherwise) {
  const c10::IValue given(argument);
  return given.isNone() || (given.isTensor() && !given.toTensor().defined()) ? otherwise : given.to<Result>();
}

template <class Tensors>
auto clone_arg(const Tensors& tensors) {
  return map_tensors(tensors, [](const at::Tensor& tensor) { return tensor.clone(); });
}

template <class Value>
auto clone_tensors(const Value& value) {
  return replace_tensors(value, [](const at::Tensor& tensor) { return tensor.clone(); });
}

// A formula passes an absent tensor as an undefined one. A kernel should have only one kind of absence to test for.
inline const OptionalTensor& if_defined(const OptionalTensor& tensor) {
  static const OptionalTensor absent;
  return tensor.has_value() && !tensor->defined() ? absent : tensor;
}

} // namespace torchgen_lib
