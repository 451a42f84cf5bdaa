namespace helpers {

// Converts a value on the stack as the dispatcher does. There is one instance for each type, not for each operator.
template <class Parameter>
decltype(auto) unbox(c10::IValue& value) {
  using Type = typename c10::impl::decay_if_not_tensor<Parameter>::type;
  return c10::impl::ivalue_to_arg<Type, /*AllowDeprecatedTypes=*/false>::call(value);
}

inline c10::Argument with_default(const char* name, c10::IValue value) {
  return c10::Argument(name, nullptr, ::std::nullopt, std::move(value));
}

// The interpreter must know the out arguments, since it puts the defaults that a model leaves out before them.
inline c10::Argument out(const char* name) {
  c10::AliasInfo written;
  written.setIsWrite(true);
  return c10::Argument(name, nullptr, ::std::nullopt, ::std::nullopt, /*kwarg_only=*/true, std::move(written));
}

} // namespace helpers
