#pragma once
// Converts between a stable wrapper's types and those that a library's existing function takes and returns.
//
// `convert<To>(from, context)` is the one table of what is possible. Where nothing is, its type is `Impossible`.

#include <torchgen_lib/detail/plain_conversions.h>
#include <torchgen_lib/stable/aliasing.h>

#include <span>

namespace torchgen_lib::adapters {

using torch::stable::Tensor;

// The stable ABI has several handles for one tensor. Two count as the same if nothing that it shows differs.
C10_ALWAYS_INLINE bool is_same_tensor(const Tensor& a, const Tensor& b) {
  if (a.get() == b.get()) {
    return true;
  }
  return a.get() && b.get() && a.defined() && b.defined() && stable::address_of(a) == stable::address_of(b) &&
      a.scalar_type() == b.scalar_type() && a.sizes().equals(b.sizes()) && a.strides().equals(b.strides());
}

// A kernel may have moved from `a`, which then has no handle.
inline bool is_alias(const Tensor& a, const Tensor& b) {
  return !a.get() || stable::storage_of(a) == stable::storage_of(b);
}

template <class T>
concept WholeNumber = Integer<T>;

template <class T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <class T>
concept View =
    OneOf<T, torch::headeronly::HeaderOnlyArrayRef<typename T::value_type>, std::span<const typename T::value_type>>;

template <class To, class From>
auto to_number(const From& from, Context context) {
  if constexpr (std::is_enum_v<To> && Integer<From>) {
    return static_cast<To>(narrow<std::underlying_type_t<To>>(from, context.subject));
  } else if constexpr (Integer<To> && (std::is_enum_v<From> || std::same_as<From, bool>)) {
    return narrow<To>(static_cast<int64_t>(from), context.subject);
  } else if constexpr ((Integer<To> || std::floating_point<To>) && Integer<From>) {
    return narrow<To>(from, context.subject);
  } else if constexpr (std::floating_point<To> && std::floating_point<From>) {
    return narrow<To>(from, context.subject);
  } else {
    return Impossible();
  }
}

template <class To, class From>
auto to_list(const From& from, Context context) {
  using Element = typename To::value_type;
  if constexpr (!Converts<Element, typename From::value_type> || (View<To> && std::same_as<Element, bool>)) {
    return Impossible();
  } else if constexpr (View<To> && std::same_as<From, std::vector<Element>>) {
    return To(from.data(), from.size());
  } else if constexpr (View<To>) {
    const auto& kept = context.scratch.keep(adapters::to_list<std::vector<Element>>(from, context));
    return To(kept.data(), kept.size());
  } else if constexpr (requires(To list, Element element) { list.push_back(std::move(element)); }) {
    To list;
    for (const typename From::value_type& element : from) {
      list.push_back(adapters::convert<Element>(element, context));
    }
    return list;
  } else {
    return Impossible();
  }
}

template <class To, class From>
auto convert(const From& from, Context context) {
  if constexpr (std::same_as<To, From>) {
    return from;
  } else if constexpr (Optional<To>) {
    return to_optional<To>(from, context);
  } else if constexpr (Number<To> && Number<From>) {
    return to_number<To>(from, context);
  } else if constexpr (Text<To> && Text<From>) {
    return to_text<To>(from, context);
  } else if constexpr (Tuple<To> && (Tuple<From> || Sequence<From>)) {
    return to_tuple<To>(from, context, std::make_index_sequence<std::tuple_size_v<To>>());
  } else if constexpr (Sequence<To> && Sequence<From>) {
    return to_list<To>(from, context);
  } else {
    return Impossible();
  }
}

} // namespace torchgen_lib::adapters
