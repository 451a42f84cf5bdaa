#pragma once
// Converts between the dispatcher's types and those that a library's existing function takes and returns.
//
// `convert<To>(from, context)` is the one table of what is possible. Where nothing is, its type is `Impossible`.

#include <ATen/core/Dict.h>
#include <ATen/core/IListRef.h>
#include <ATen/core/ivalue.h>
#include <torchgen_lib/detail/plain_conversions.h>

#include <algorithm>
#include <array>
#include <complex>
#include <span>

namespace torchgen_lib::adapters {

using at::Tensor;

C10_ALWAYS_INLINE bool is_same_tensor(const Tensor& a, const Tensor& b) {
  return a.is_same(b);
}

// `is_alias_of` would raise for a sparse tensor, and for those of torch.func.
inline bool is_alias(const Tensor& a, const Tensor& b) {
  const auto storage_of = [](const Tensor& t) { return t.unsafeGetTensorImpl()->unsafe_storage().unsafeGetStorageImpl(); };
  return storage_of(a) == storage_of(b);
}

// The kinds of type.

template <class T>
concept WholeNumber = Integer<T> || std::same_as<T, c10::SymInt>;

template <class T>
concept Complex = OneOf<T, c10::complex<typename T::value_type>, std::complex<typename T::value_type>>;

template <class T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T> || Complex<T> ||
    OneOf<T, c10::SymInt, c10::SymFloat, c10::SymBool, at::Scalar>;

template <class T>
concept View = OneOf<T, c10::ArrayRef<typename T::value_type>, std::span<const typename T::value_type>>;

// The conversions to each kind.

template <class To>
auto from_scalar(const at::Scalar& from, Context context) {
  if constexpr (Complex<To>) {
    return adapters::convert<To>(from.toComplexDouble(), context);
  } else if constexpr (std::is_arithmetic_v<To> || std::same_as<To, c10::SymInt>) {
    if (from.isComplex()) {
      fail(context.subject, "is complex, but the C++ type is ", c10::demangle_type<To>());
    }
    if constexpr (std::floating_point<To>) {
      return narrow<To>(from.toDouble(), context.subject);
    } else {
      if (from.isFloatingPoint() && !(std::trunc(from.toDouble()) == from.toDouble() && std::abs(from.toDouble()) < 0x1p63)) {
        fail(context.subject, "has the value ", from.toDouble(), ", but the C++ type is ", c10::demangle_type<To>());
      }
      if constexpr (std::same_as<To, c10::SymInt>) {
        return from.isSymInt() ? from.toSymInt() : c10::SymInt(from.toLong());
      } else if (from.type() == at::kUInt64) {
        return narrow<To>(from.toUInt64(), context.subject);
      } else {
        return narrow<To>(from.toLong(), context.subject);
      }
    }
  } else {
    return Impossible();
  }
}

template <class To, class From>
auto to_number(const From& from, Context context) {
  if constexpr (std::same_as<From, at::Scalar>) {
    return from_scalar<To>(from, context);
  } else if constexpr (std::same_as<To, at::Scalar> && std::is_convertible_v<From, To> && !std::is_enum_v<From>) {
    return To(from);
  } else if constexpr (std::same_as<From, c10::SymInt>) {
    return adapters::convert<To>(from.guard_int(__FILE__, __LINE__), context);
  } else if constexpr (std::same_as<From, c10::SymFloat>) {
    return adapters::convert<To>(from.guard_float(__FILE__, __LINE__), context);
  } else if constexpr (std::same_as<From, c10::SymBool>) {
    return adapters::convert<To>(from.guard_bool(__FILE__, __LINE__), context);
  } else if constexpr (std::same_as<To, c10::SymInt> && Integer<From>) {
    return To(narrow<int64_t>(from, context.subject));
  } else if constexpr (std::same_as<To, c10::SymFloat> && std::floating_point<From>) {
    return To(narrow<double>(from, context.subject));
  } else if constexpr (std::same_as<To, c10::SymBool> && std::same_as<From, bool>) {
    return To(from);
  } else if constexpr (std::is_enum_v<To> && Integer<From>) {
    return static_cast<To>(narrow<std::underlying_type_t<To>>(from, context.subject));
  } else if constexpr (Integer<To> && std::is_enum_v<From>) {
    return narrow<To>(static_cast<std::underlying_type_t<From>>(from), context.subject);
  } else if constexpr (Integer<To> && std::same_as<From, bool>) {
    return To(from);
  } else if constexpr ((Integer<To> || std::floating_point<To>) && Integer<From>) {
    return narrow<To>(from, context.subject);
  } else if constexpr (std::floating_point<To> && std::floating_point<From>) {
    return narrow<To>(from, context.subject);
  } else if constexpr (Complex<To> && Complex<From>) {
    using Part = typename To::value_type;
    return To(narrow<Part>(from.real(), context.subject), narrow<Part>(from.imag(), context.subject));
  } else {
    return Impossible();
  }
}

template <class To, class From>
auto to_list(const From& from, Context context) {
  using Element = typename To::value_type;
  if constexpr (!Converts<Element, typename From::value_type>) {
    return Impossible();
  } else if constexpr (std::same_as<To, c10::IListRef<Element>>) {
    return To(adapters::convert<c10::ArrayRef<Element>>(from, context));
  } else if constexpr (View<To>) {
    if constexpr (std::same_as<To, at::IntArrayRef> && std::same_as<From, c10::SymIntArrayRef>) {
      if (const auto concrete = c10::asIntArrayRefSlowOpt(from)) {
        return *concrete;
      }
    }
    // Not a std::vector, which has no array of bools.
    const auto& kept = context.scratch.keep(to_list<c10::SmallVector<Element, 4>>(from, context));
    return To(kept.data(), kept.size());
  } else if constexpr (requires(To list, Element element) { list.reserve(0), list.push_back(std::move(element)); }) {
    To list;
    list.reserve(from.size());
    for (const typename From::value_type& element : from) {
      list.push_back(adapters::convert<Element>(element, context));
    }
    return list;
  } else {
    return Impossible();
  }
}

template <class To, class From>
auto to_map(const From& from, Context context) {
  using Key = typename To::key_type;
  using Value = typename To::mapped_type;
  if constexpr (Converts<Key, typename From::key_type> && Converts<Value, typename From::mapped_type>) {
    To map;
    const auto add = [&](const typename From::key_type& key, const typename From::mapped_type& value) {
      if (!map.insert_or_assign(adapters::convert<Key>(key, context), adapters::convert<Value>(value, context)).second) {
        fail(context.subject, "has two keys that are equal as ", c10::demangle_type<Key>());
      }
    };
    for (const auto& entry : from) {
      if constexpr (requires { entry.key(); }) {
        add(entry.key(), entry.value());
      } else {
        add(entry.first, entry.second);
      }
    }
    return map;
  } else {
    return Impossible();
  }
}

// The dispatcher carries a custom class, `Any` and the like as an IValue, whose type is known only at the call.
template <class To>
auto from_ivalue(const c10::IValue& from, Context context) {
  const auto expect = [&](bool is_right_kind) {
    if (!is_right_kind) {
      fail(context.subject, "is of the kind ", from.tagKind(), ", but the C++ type is ", c10::demangle_type<To>());
    }
  };
  if constexpr (Optional<To>) {
    return to_optional<To>(from.isNone() ? std::nullopt : std::make_optional(from), context);
  } else if constexpr (Tuple<To> || Sequence<To>) {
    expect(from.isList() || from.isTuple());
    const auto elements = from.isList() ? from.toListRef() : from.toTupleRef().elements().asArrayRef();
    return adapters::convert<To>(elements, context);
  } else if constexpr (Map<To>) {
    expect(from.isGenericDict());
    return to_map<To>(from.toGenericDict(), context);
  } else if constexpr (Text<To>) {
    expect(from.isString());
    return to_text<To>(from.toStringView(), context);
  } else if constexpr (std::is_enum_v<To>) {
    expect(from.isInt());
    return to_number<To>(from.toInt(), context);
  } else if constexpr (Number<To>) {
    expect(from.isScalar());
    return adapters::convert<To>(from.toScalar(), context);
  } else if constexpr (std::is_class_v<To> && std::is_constructible_v<c10::IValue, To>) {
    try {
      return To(from.to<To>());
    } catch (const c10::Error& error) {
      fail(context.subject, "is no ", c10::demangle_type<To>(), ": ", std::string(error.msg()));
    }
  } else {
    return Impossible();
  }
}

template <class To, class From>
auto convert(const From& from, Context context) {
  if constexpr (std::same_as<To, From> || (std::same_as<To, at::TensorBase> && std::same_as<From, at::Tensor>)) {
    return To(from);
  } else if constexpr (HoldsIValue<From>) {
    return adapters::convert<To>(from.value, context);
  } else if constexpr ((HoldsIValue<To> || std::same_as<To, c10::IValue>) && std::is_constructible_v<c10::IValue, From>) {
    return To(c10::IValue(from));
  } else if constexpr (std::same_as<From, c10::IValue>) {
    return from_ivalue<To>(from, context);
  } else if constexpr (Optional<To>) {
    return to_optional<To>(from, context);
  } else if constexpr (Number<To> && Number<From>) {
    return to_number<To>(from, context);
  } else if constexpr (Text<To> && Text<From>) {
    return to_text<To>(from, context);
  } else if constexpr (Map<To> && Map<From>) {
    return to_map<To>(from, context);
  } else if constexpr (requires { requires std::same_as<From, c10::List<typename From::value_type>>; }) {
    // Its iterators give proxies.
    return adapters::convert<To>(from.vec(), context);
  } else if constexpr (Sequence<To> && !Tuple<To> && Sequence<From>) {
    return to_list<To>(from, context);
  } else if constexpr (Tuple<To> && (Tuple<From> || Sequence<From>)) {
    return to_tuple<To>(from, context, std::make_index_sequence<std::tuple_size_v<To>>());
  } else {
    return Impossible();
  }
}

} // namespace torchgen_lib::adapters
