#pragma once
// What a backward node keeps of a call. `Saved<T>` owns the value of a parameter of the type `T`.

#include <torch/csrc/autograd/function.h>
#include <torch/csrc/autograd/saved_variable.h>
#include <torchgen_lib/detail/archive.h>
#include <torchgen_lib/detail/formula_values.h>
#include <torchgen_lib/detail/tensors.h>

#include <string>
#include <string_view>

namespace torchgen_lib::autograd {

using torch::autograd::Node;
using torch::autograd::SavedVariable;

template <class T>
struct Saved {
  std::optional<T> value;

  void save(const T& argument) {
    // A copy of a c10::List or a c10::Dict would share its items with the caller's.
    if constexpr (requires { argument.copy(); }) {
      value = argument.copy();
    } else {
      value = argument;
    }
  }
  const T& get() const { return *value; }
  void transfer(Archive& archive) { archive(value); }
};

template <>
struct Saved<std::string_view> {
  std::string value;

  void save(std::string_view argument) { value = argument; }
  std::string_view get() const { return value; }
  void transfer(Archive& archive) { archive(value); }
};

template <class T>
struct Saved<c10::ArrayRef<T>> {
  std::vector<T> value;

  void save(c10::ArrayRef<T> argument) { value = argument.vec(); }
  c10::ArrayRef<T> get() const { return value; }
  void transfer(Archive& archive) { archive(value); }
};

// The items of a `str[]` or a `str?[]` do not own their text.
template <class T>
  requires std::is_constructible_v<T, std::string_view> && std::is_trivially_destructible_v<T>
struct Saved<c10::ArrayRef<T>> {
  std::vector<Saved<T>> value;
  std::vector<T> views;

  void save(c10::ArrayRef<T> argument) {
    for (const auto& item : argument) {
      value.emplace_back().save(item);
    }
  }
  c10::ArrayRef<T> get() {
    for (auto i = views.size(); i < value.size(); ++i) {
      views.push_back(value[i].get());
    }
    return views;
  }
  void transfer(Archive& archive) { archive(value); }
};

template <class Optional, class T>
struct SavedOptional {
  std::optional<Saved<T>> value;

  void save(const Optional& argument) {
    if (argument.has_value()) {
      value.emplace().save(*argument);
    }
  }
  Optional get() { return value.has_value() ? Optional(value->get()) : Optional(); }
  void transfer(Archive& archive) { archive(value); }
};

template <class T>
struct Saved<std::optional<T>> : SavedOptional<std::optional<T>, T> {};

template <class T>
struct Saved<c10::OptionalArrayRef<T>> : SavedOptional<c10::OptionalArrayRef<T>, c10::ArrayRef<T>> {};

template <class T>
concept OptionalList = requires(const T& value) { value.value().begin(); };

// The tensors of one argument or output. `Value` is what a formula gets: a tensor, or one of the kinds of list.
template <class Value>
class SavedTensors {
 public:
  C10_NOINLINE ~SavedTensors() {}

  template <class Tensors>
  C10_NOINLINE void save(const Tensors& tensors, bool is_output = false) {
    if constexpr (OptionalList<Tensors>) {
      is_absent_ = !tensors.has_value();
    }
    for_each_tensor(tensors, [&](const at::Tensor& tensor) { variables_.emplace_back(tensor, is_output); });
  }

  C10_NOINLINE Value unpack_if(bool is_needed, Node& owner) const {
    if (!is_needed) {
      return Value();
    }
    if constexpr (std::is_same_v<Value, at::Tensor>) {
      return variables_.front().unpack(owner.getptr());
    } else if constexpr (OptionalList<Value>) {
      return is_absent_ ? Value() : unpacked<typename Value::value_type>(owner);
    } else {
      return unpacked<Value>(owner);
    }
  }

  void transfer(Archive& archive) { archive(variables_, is_absent_); }

  C10_NOINLINE void release() {
    for (auto& variable : variables_) {
      variable.reset_data();
    }
  }

 private:
  template <class List>
  List unpacked(Node& owner) const {
    List tensors;
    for (const auto& variable : variables_) {
      tensors.push_back(variable.unpack(owner.getptr()));
    }
    return tensors;
  }

  c10::SmallVector<SavedVariable, 1> variables_;
  bool is_absent_ = false;
};

// Where the tensors of each argument, or of each output, stand among all of them.
class Ranges {
 public:
  void end_at(std::size_t end) { ends_.push_back(end); }
  torch::autograd::IndexRange operator[](std::size_t index) const { return {index ? ends_[index - 1] : 0, ends_[index]}; }
  std::size_t size() const { return ends_.size(); }
  std::size_t tensor_count() const { return ends_.empty() ? 0 : ends_.back(); }
  void transfer(Archive& archive) { archive(ends_); }

 private:
  c10::SmallVector<std::size_t, 4> ends_;
};

} // namespace torchgen_lib::autograd
