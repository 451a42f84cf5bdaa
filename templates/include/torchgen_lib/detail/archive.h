#pragma once
// Takes a backward node's state apart for compiled autograd, and puts it together again in a blank node.

#include <ATen/SavedTensorHooks.h>
#include <ATen/core/ivalue.h>
#include <torch/csrc/autograd/saved_variable.h>

#include <cstring>
#include <string>
#include <vector>

namespace torchgen_lib::autograd {

// A class lists its members once, as `archive(a, b)` in a method `transfer`, and that serves both directions.
class Archive {
 public:
  // Stores the state of the node of this name.
  explicit Archive(std::string node_name) : node_name_(std::move(node_name)) {}

  // Restores a node from stored `constants`, and from values that take the place of its `tensors` and `sizes`.
  Archive(std::string_view constants, c10::ArrayRef<c10::IValue> tensors, c10::ArrayRef<c10::IValue> sizes)
      : is_restoring_(true), unread_constants_(constants), unread_tensors_(tensors), unread_sizes_(sizes) {}

  template <class... Values>
  [[gnu::cold]] void operator()(Values&... values) {
    (transfer(values), ...);
  }

  const std::string& node_name() const { return node_name_; }

  // The tensors and sizes are inputs of the compiled graph. Everything else is a constant of it, and is kept as bytes.
  std::vector<torch::autograd::SavedVariable*> tensors;
  std::vector<c10::SymInt> sizes;
  std::string constants;

 private:
  // A node's pointers are to functions and string literals.
  template <class T>
  static constexpr bool is_plain = std::is_arithmetic_v<T> || std::is_enum_v<T> || c10::is_complex<T>::value ||
      std::is_same_v<T, at::Device> || std::is_pointer_v<T>;

  template <class T>
  [[gnu::cold]] void transfer(T& value) {
    if constexpr (is_plain<T>) {
      transfer_bytes(&value, sizeof value);
    } else if constexpr (requires { value.transfer(*this); }) {
      value.transfer(*this);
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
      std::apply([&](auto&... parts) { (*this)(parts...); }, value);
    } else if constexpr (requires(typename T::value_type item) { value.push_back(item); }) {
      transfer_items(value);
    } else {
      refuse();
    }
  }

  [[gnu::cold]] C10_NOINLINE void transfer_bytes(void* value, std::size_t size) {
    if (is_restoring_) {
      std::memcpy(value, unread_constants_.data(), size);
      unread_constants_.remove_prefix(size);
    } else {
      constants.append(static_cast<const char*>(value), size);
    }
  }

  // Returns `value` while it is stored, and the stored value while it is restored.
  template <class T>
  T transferred(T value) {
    transfer(value);
    return value;
  }

  template <class Items>
  [[gnu::cold]] void transfer_items(Items& items) {
    using Item = typename Items::value_type;
    const auto count = transferred(items.size());
    for (std::size_t i = 0; i < count; ++i) {
      if (is_restoring_) {
        items.push_back(transferred(blank<Item>()));
      } else {
        transferred<Item>(items[i]);
      }
    }
  }

  template <class T>
  [[gnu::cold]] void transfer(std::optional<T>& optional) {
    if (transferred(optional.has_value())) {
      transfer(is_restoring_ ? optional.emplace(blank<T>()) : *optional);
    }
  }

  template <class Key, class Value>
  [[gnu::cold]] void transfer(c10::Dict<Key, Value>& dict) {
    std::vector<std::pair<Key, Value>> items;
    for (const auto& item : dict) {
      items.emplace_back(item.key(), item.value());
    }
    transfer(items);
    for (const auto& [key, value] : items) {
      dict.insert(key, value);
    }
  }

  [[gnu::cold]] void transfer(c10::SmallVector<torch::autograd::SavedVariable, 1>& variables) {
    const auto count = transferred(variables.size());
    for (std::size_t i = 0; i < count; ++i) {
      if (is_restoring_) {
        // The program's hooks have seen this tensor when it was first saved.
        const bool was_tracing = at::SavedTensorDefaultHooks::set_tracing(true);
        variables.emplace_back(take_first(unread_tensors_).toTensor(), /*is_output=*/false);
        at::SavedTensorDefaultHooks::set_tracing(was_tracing);
      } else {
        tensors.push_back(&variables[i]);
      }
    }
  }

  [[gnu::cold]] void transfer(c10::SymInt& size) {
    if (is_restoring_) {
      size = take_first(unread_sizes_).toSymInt();
    } else {
      sizes.push_back(size);
    }
  }

  [[gnu::cold]] void transfer(c10::SymBool& flag) { flag = transferred(flag.guard_bool(__FILE__, __LINE__)); }

  [[gnu::cold]] void transfer(at::Scalar& number) {
    switch (transferred(number.type())) {
      case at::kBool:
        number = transferred(number.toBool());
        break;
      case at::kLong:
        number = transferred(number.toLong());
        break;
      case at::kUInt64:
        number = transferred(number.toUInt64());
        break;
      case at::kDouble:
        number = transferred(number.toDouble());
        break;
      default:
        number = transferred(number.toComplexDouble());
    }
  }

  [[gnu::cold]] void transfer(at::TensorOptions& options) {
    const auto dtype = transferred(options.dtype().toScalarType());
    const auto device = transferred(options.device());
    options = at::TensorOptions(dtype).device(device).layout(transferred(options.layout()));
  }

  template <class T>
  T blank() const {
    if constexpr (std::is_same_v<T, at::Device>) {
      return at::kCPU;
    } else if constexpr (std::is_default_constructible_v<T>) {
      return T();
    } else {
      refuse();
    }
  }

  static const c10::IValue& take_first(c10::ArrayRef<c10::IValue>& values) {
    const auto& first = values.at(0);
    values = values.slice(1);
    return first;
  }

  // Such an object can change while it stays the same object, and a graph would not notice.
  [[noreturn, gnu::cold]] void refuse() const {
    C10_THROW_ERROR(
        NotImplementedError,
        "compiled autograd cannot trace " + node_name_ +
            ": a formula reads an argument that is an object, such as a Generator or a custom class");
  }

  std::string node_name_;
  bool is_restoring_ = false;
  std::string_view unread_constants_;
  c10::ArrayRef<c10::IValue> unread_tensors_;
  c10::ArrayRef<c10::IValue> unread_sizes_;
};

} // namespace torchgen_lib::autograd
