#pragma once
// Calls a library's existing function, which `dispatch` names as `::ns::function`, with its own parameter types.

// Each of these has `Tensor` and `convert` for one ABI.
#ifdef TORCH_TARGET_VERSION
#include <torchgen_lib/stable/conversions.h>
#else
#include <torchgen_lib/detail/conversions.h>
#endif

#include <exception>
#include <tuple>

// The two arguments of `adapt` for a function. The first calls it by name, which keeps its overloads and default
// arguments as a pointer would not. The second gives its parameter types, unless it is overloaded.
#define TORCHGEN_LIB_FUNCTION(...)                                                              \
  [](auto&&... values) -> decltype(__VA_ARGS__(static_cast<decltype(values)>(values)...)) {     \
    return __VA_ARGS__(static_cast<decltype(values)>(values)...);                               \
  },                                                                                            \
  [](auto find_parameters) -> decltype(find_parameters(__VA_ARGS__)) { return {}; }

// PyTorch hides its stable classes, and so must any class that holds one.
#pragma GCC visibility push(hidden)

namespace torchgen_lib::adapters {

// How one argument is passed. Each of these has `pass(argument, context)`, whose type may be `Impossible`.

// Gives a `T&` parameter a value of its own.
template <class T>
struct Temporary {
  T value;
  operator T&() { return value; }
};

template <class Parameter>
struct AsParameter {
  template <class Argument>
  C10_ALWAYS_INLINE static decltype(auto) pass(Argument& argument, Context context) {
    using To = std::remove_cvref_t<Parameter>;
    if constexpr (std::same_as<To, std::remove_const_t<Argument>> && std::is_convertible_v<Argument&, Parameter>) {
      return argument;
    } else if constexpr (std::same_as<Parameter, To&> && Converts<To, std::remove_const_t<Argument>>) {
      return Temporary<To>{adapters::convert<To>(argument, context)};
    } else {
      return adapters::convert<To>(argument, context);
    }
  }
};

// Gives a `Tensor&` parameter a handle of its own, so that `x = x.view(-1)` leaves the caller's alone.
// It is a default argument of `pass`, and so lives until the kernel's result has been converted.
class Handle {
 public:
  C10_ALWAYS_INLINE Tensor& to(const Tensor& read, Subject) { return tensor_ = read; }

  C10_ALWAYS_INLINE Tensor& to(Tensor& written, Subject subject) {
    written_ = &written;
    subject_ = subject;
    return tensor_ = written;
  }

  C10_ALWAYS_INLINE ~Handle() noexcept(false) {
    if (written_ && C10_UNLIKELY(!is_same_tensor(tensor_, *written_))) {
      check_is_a_view();
    }
  }

 private:
  // What a kernel writes after `out = out.contiguous()` has made a copy would be lost.
  [[gnu::cold]] C10_NOINLINE void check_is_a_view() const {
    if (!is_alias(tensor_, *written_) && std::uncaught_exceptions() == 0) {
      fail(subject_, "is written, but the kernel assigned another tensor to it, which the caller would never see");
    }
  }

  Tensor tensor_;
  const Tensor* written_ = nullptr;
  Subject subject_{};
};

struct AsHandle {
  C10_ALWAYS_INLINE static Tensor& pass(auto& tensor, Context context, Handle&& handle = {}) {
    return handle.to(tensor, context.subject);
  }
};

struct NoParameter {
  static Impossible pass(const auto&, Context);
};

// An overloaded function has no one type for a parameter. So the compiler chooses the overload, from a stand-in for
// each argument that becomes only what the argument may become. C++'s own conversions would narrow in silence.
template <class To, class From>
concept KeepsItsKind = Converts<To, From> &&
    (!Number<From> || std::same_as<To, From> || (std::floating_point<From> && std::floating_point<To>) ||
     (WholeNumber<From> && (Integer<To> || std::is_enum_v<To>)));

template <class From, bool may_convert>
struct StandIn {
  const From& value;
  Context context;

  template <class To>
    requires std::same_as<std::remove_const_t<To>, From> || (may_convert && KeepsItsKind<std::remove_const_t<To>, From>)
  operator To() const {
    return adapters::convert<std::remove_const_t<To>>(value, context);
  }
};

template <bool may_convert>
struct ToAnyOverload {
  template <class Argument>
  C10_ALWAYS_INLINE static decltype(auto) pass(Argument& argument, Context context) {
    if constexpr (std::same_as<std::remove_const_t<Argument>, Tensor>) {
      return argument;
    } else {
      return StandIn<std::remove_const_t<Argument>, may_convert>{argument, context};
    }
  }
};

template <class How, class Argument>
using Passed = decltype(How::pass(std::declval<Argument&>(), std::declval<Context>()));

// Its call is valid only with a function that is not overloaded.
struct FindParameters {
  template <class Result, class... Parameters>
  std::tuple<AsParameter<Parameters>...> operator()(Result (*)(Parameters...)) const;
};

// How the function's result is returned.

// Stands in `returned` for a result that is not one of the arguments.
inline constexpr int kNew = -1;

// Returns one result. If the schema says that it is an argument, the caller gets that argument itself.
template <class To, int returned, class From>
decltype(auto) one_result(From&& from, const auto& arguments, Context context) {
  using Value = std::remove_cvref_t<From>;
  if constexpr (returned == kNew && std::same_as<To, Value>) {
    return To(std::forward<From>(from));
  } else if constexpr (returned == kNew) {
    return adapters::convert<To>(from, context);
  } else if constexpr (std::same_as<Value, Tensor>) {
    if (C10_UNLIKELY(!is_same_tensor(from, std::get<returned>(arguments)))) {
      fail(context.subject, "is not the written argument that the schema says it returns");
    }
    return std::get<returned>(arguments);
  } else {
    return Impossible();
  }
}

template <class Result, int... returned>
struct Results {
  static constexpr std::size_t count = sizeof...(returned);
  static constexpr bool are_arguments = ((returned != kNew) && ...);
  static constexpr bool are_new = ((returned == kNew) && ...);

  // For a function that returns nothing, and so only if `are_arguments`.
  static Result arguments_among([[maybe_unused]] const auto& arguments) {
    if constexpr (count == 1) {
      return std::get<returned...>(arguments);
    } else if constexpr (count > 1) {
      return {std::get<returned>(arguments)...};
    }
  }

  template <class From>
  static decltype(auto) from(From&& value, const auto& arguments, Context context) {
    using Value = std::remove_cvref_t<From>;
    if constexpr (count == 1 && Tuple<Value> && !Tuple<Result> && !Sequence<Value> && !HoldsIValue<Result>) {
      return only_part(std::forward<From>(value), arguments, context);
    } else if constexpr (count == 1) {
      return one_result<Result, returned...>(std::forward<From>(value), arguments, context);
    } else if constexpr (count > 1 && Sequence<Value> && !Tuple<Value>) {
      using Array = std::array<typename Value::value_type, count>;
      return parts(adapters::convert<Array>(value, context), arguments, context, std::make_index_sequence<count>());
    } else if constexpr (count > 1 && requires { requires std::tuple_size<Value>::value == count; }) {
      return parts(std::forward<From>(value), arguments, context, std::make_index_sequence<count>());
    } else {
      return Impossible();
    }
  }

 private:
  template <class From>
  static decltype(auto) only_part(From&& tuple, const auto& arguments, Context context) {
    if constexpr (std::tuple_size_v<std::remove_cvref_t<From>> == 1) {
      return one_result<Result, returned...>(std::get<0>(std::forward<From>(tuple)), arguments, context);
    } else {
      return Impossible();
    }
  }

  template <class From, std::size_t... i>
  static auto parts(From&& tuple, const auto& arguments, Context context, std::index_sequence<i...>) {
    const auto part = [&]<std::size_t n, int argument>() -> decltype(auto) {
      using To = std::tuple_element_t<n, Result>;
      return one_result<To, argument>(std::get<n>(std::forward<From>(tuple)), arguments, context);
    };
    if constexpr ((Possible<decltype(part.template operator()<i, returned>())> && ...)) {
      return Result{part.template operator()<i, returned>()...};
    } else {
      return Impossible();
    }
  }
};

// Calls a function as if it had the signature `Result(Arguments...)`. Generated code asserts each of the `has_`
// constants with a message that names the operator's argument, which a template could not.
template <class Signature, class Call, class Probe, class Outcome>
class Adapter;

template <class Result, class... Arguments, class Call, class Probe, class Outcome>
class Adapter<Result(Arguments...), Call, Probe, Outcome> {
  static constexpr bool is_overloaded = !std::is_invocable_v<Probe, FindParameters>;
  using Indices = std::index_sequence_for<Arguments...>;
  using References = std::tuple<Arguments&...>;

  template <std::size_t i>
  static auto how_to_pass() {
    using Argument = std::remove_reference_t<std::tuple_element_t<i, References>>;
    constexpr bool is_tensor = std::same_as<std::remove_const_t<Argument>, Tensor>;
    if constexpr (is_overloaded) {
      constexpr bool converts = !std::is_invocable_v<Call, Passed<ToAnyOverload<false>, Arguments>...>;
      constexpr bool may_assign = is_tensor && (converts || !std::is_const_v<Argument>);
      return std::conditional_t<may_assign, AsHandle, ToAnyOverload<converts>>();
    } else if constexpr (i < std::tuple_size_v<std::invoke_result_t<Probe, FindParameters>>) {
      using How = std::tuple_element_t<i, std::invoke_result_t<Probe, FindParameters>>;
      return std::conditional_t<is_tensor && std::same_as<How, AsParameter<Tensor&>>, AsHandle, How>();
    } else {
      return NoParameter();
    }
  }

  template <std::size_t i>
  using PassedAt = Passed<decltype(how_to_pass<i>()), std::tuple_element_t<i, References>>;

  template <std::size_t... i>
  static constexpr bool passes_all(std::index_sequence<i...>) {
    return (Possible<PassedAt<i>> && ...);
  }

  // Has the function's return type as `type`, if the call is valid.
  template <std::size_t... i>
  static std::invoke_result<Call, PassedAt<i>...> try_call(std::index_sequence<i...>);

  template <class Attempt = decltype(try_call(Indices()))>
  static constexpr bool is_callable() {
    return passes_all(Indices()) && requires { typename Attempt::type; };
  }

  template <class Returned>
  static constexpr bool accepts_result() {
    if constexpr (std::is_void_v<Returned>) {
      return Outcome::are_arguments;
    } else if constexpr (std::is_void_v<Result>) {
      // Nothing is lost by dropping a reference to an argument. Any other result, such as a status, may matter.
      return OneOf<Returned, Tensor&, const Tensor&, std::tuple<>>;
    } else {
      return Possible<decltype(Outcome::from(
          std::declval<Returned>(), std::declval<References>(), std::declval<Context>()))>;
    }
  }

 public:
  using Names = std::array<const char*, sizeof...(Arguments)>;

  template <std::size_t i>
  static constexpr bool has_parameter = Possible<PassedAt<i>>;

  // After one fault the later tests pass, so that the compiler reports only that one.
  static constexpr bool has_overload() { return !is_overloaded || is_callable(); }
  static constexpr bool has_no_more_parameters() { return is_overloaded || !passes_all(Indices()) || is_callable(); }
  static constexpr bool has_result() {
    if constexpr (is_callable()) {
      return accepts_result<typename decltype(try_call(Indices()))::type>();
    } else {
      return true;
    }
  }

  C10_ALWAYS_INLINE Result operator()(const char* operator_name, const Names& names, Arguments&... arguments) const {
    if constexpr (is_callable() && has_result()) {
      return call(operator_name, names, Indices(), arguments...);
    } else {
      std::terminate();
    }
  }

 private:
  // The result is converted in the same expression as the call, since it may refer to a converted argument.
  template <std::size_t... i>
  C10_ALWAYS_INLINE static Result call(
      const char* name, [[maybe_unused]] const Names& names, std::index_sequence<i...>, Arguments&... arguments) {
    using Returned = std::invoke_result_t<Call, PassedAt<i>...>;
    [[maybe_unused]] Scratch scratch;
    if constexpr (std::is_void_v<Result> || std::is_void_v<Returned>) {
      Call()(decltype(how_to_pass<i>())::pass(arguments, {{name, names[i]}, scratch})...);
      return Outcome::arguments_among(References(arguments...));
    } else if constexpr (std::same_as<Returned, Result> && Outcome::are_new) {
      return Call()(decltype(how_to_pass<i>())::pass(arguments, {{name, names[i]}, scratch})...);
    } else {
      return Outcome::from(
          Call()(decltype(how_to_pass<i>())::pass(arguments, {{name, names[i]}, scratch})...),
          References(arguments...),
          {{name, nullptr}, scratch});
    }
  }
};

template <class Signature>
struct ResultOf;

template <class Result, class... Arguments>
struct ResultOf<Result(Arguments...)> : std::type_identity<Result> {};

// `returned` has an entry for each result: the position of the argument that it is, or `kNew`.
template <class Signature, int... returned, class Call, class Probe>
constexpr auto adapt(Call, Probe) {
  return Adapter<Signature, Call, Probe, Results<typename ResultOf<Signature>::type, returned...>>();
}

} // namespace torchgen_lib::adapters

#pragma GCC visibility pop
