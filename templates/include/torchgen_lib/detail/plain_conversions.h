#pragma once
// The part of `convert` that involves none of PyTorch's types, and so serves ATen and the stable ABI alike.

#include <torchgen_lib/detail/narrowing.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace c10 {
struct IValue;
}

namespace torchgen_lib::adapters {

struct Impossible {};

// Owns what a converted view, such as an ArrayRef<int>, points to.
class Scratch {
 public:
  template <class T>
  const T& keep(T value) {
    auto link = std::make_unique<Holder<T>>();
    link->value = std::move(value);
    const T& kept = link->value;
    links_.push_back(std::move(link));
    return kept;
  }

 private:
  struct Link {
    virtual ~Link() = default;
  };
  template <class T>
  struct Holder : Link {
    T value;
  };
  std::vector<std::unique_ptr<Link>> links_;
};

struct Context {
  Subject subject;
  Scratch& scratch;
};

template <class To, class From>
auto convert(const From& from, Context context);

template <class T>
concept Possible = !std::same_as<T, Impossible>;

template <class To, class From>
concept Converts = Possible<decltype(adapters::convert<To>(std::declval<const From&>(), std::declval<Context>()))>;

// The kinds of type.

template <class T, class... Types>
concept OneOf = (std::same_as<T, Types> || ...);

template <class T>
concept Text = OneOf<T, std::string, std::string_view, const char*>;

template <class T>
concept Optional = requires(const T& value) { value.has_value(), value.value(); };

template <class T>
using ValueOf = std::remove_cvref_t<decltype(std::declval<const T&>().value())>;

template <class T>
concept Map = requires { typename T::mapped_type; };

template <class T>
concept Sequence = !Text<T> && !Map<T> && requires(const T& list) {
  typename T::value_type;
  list.begin(), list.size();
};

template <class T>
concept Tuple = requires { std::tuple_size<T>::value; };

template <class T>
concept HoldsIValue = std::same_as<decltype(T::value), c10::IValue>;

// The conversions to each kind.

template <class To, class From>
To to_text(const From& from, Context context) {
  if constexpr (std::same_as<From, const char*>) {
    if (from == nullptr) {
      fail(context.subject, "is a null pointer");
    }
  }
  if constexpr (std::same_as<To, std::string>) {
    return To(from);
  } else {
    const std::string& kept = context.scratch.keep(std::string(from));
    if constexpr (std::same_as<To, std::string_view>) {
      return kept;
    } else {
      if (kept.find('\0') != std::string::npos) {
        fail(context.subject, "has a null character, at which a const char* would end");
      }
      return kept.c_str();
    }
  }
}

template <class To, class From>
auto to_optional(const From& from, Context context) {
  using Value = ValueOf<To>;
  if constexpr (Optional<From>) {
    if constexpr (Converts<Value, ValueOf<From>>) {
      return from.has_value() ? To(adapters::convert<Value>(from.value(), context)) : To();
    } else {
      return Impossible();
    }
  } else if constexpr (Converts<Value, From>) {
    return To(adapters::convert<Value>(from, context));
  } else {
    return Impossible();
  }
}

// A list may become a tuple or a std::array too, if it has the right length.
template <class To, class From, std::size_t... i>
auto to_tuple(const From& from, Context context, std::index_sequence<i...>) {
  if constexpr (Tuple<From>) {
    if constexpr (std::tuple_size_v<From> != sizeof...(i)) {
      return Impossible();
    } else if constexpr (
        (Converts<std::tuple_element_t<i, To>, std::remove_cvref_t<std::tuple_element_t<i, From>>> && ...)) {
      return To{adapters::convert<std::tuple_element_t<i, To>>(std::get<i>(from), context)...};
    } else {
      return Impossible();
    }
  } else if constexpr ((Converts<std::tuple_element_t<i, To>, typename From::value_type> && ...)) {
    if (from.size() != sizeof...(i)) {
      fail(context.subject, "has ", from.size(), " elements, but must have ", sizeof...(i));
    }
    return To{adapters::convert<std::tuple_element_t<i, To>>(*std::next(from.begin(), i), context)...};
  } else {
    return Impossible();
  }
}

} // namespace torchgen_lib::adapters
