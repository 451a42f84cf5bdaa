#ifndef TORCHGEN_LIB_LAZY_NODES
#define TORCHGEN_LIB_LAZY_NODES
namespace torchgen_lib::lazy {

template <class T>
void print(std::ostream& text, const T& value) {
  if constexpr (std::is_same_v<T, at::Generator>) {
    text << "torch.Generator()";
  } else if constexpr (requires { value.has_value(); }) {
    value.has_value() ? print(text, *value) : void(text << "null");
  } else if constexpr (requires { value.capacity(); } && !std::is_same_v<T, std::string>) {
    text << '[';
    for (std::size_t i = 0; i < value.size(); ++i) {
      print<typename T::value_type>(text << (i ? ", " : ""), value[i]);
    }
    text << ']';
  } else {
    using at::operator<<;
    text << value;
  }
}

template <class T>
std::string describe(const char* name, const T& value) {
  std::ostringstream text;
  print(text << ", " << name << '=', value);
  return std::move(text).str();
}

template <class Member, class Argument>
bool same(const Member& member, const Argument& argument) {
  if constexpr (requires { member.has_value(); }) {
    return member.has_value() == argument.has_value() && (!member.has_value() || same(*member, *argument));
  } else if constexpr (std::is_same_v<Member, at::Scalar>) {
    return member.type() == argument.type() && member.toComplexDouble() == argument.toComplexDouble() &&
        (!member.isIntegral(/*includeBool=*/false) || member.toLong() == argument.toLong());
  } else {
    return member == argument;
  }
}

// Whether the operands of `node` are those of `values` that are present.
template <class... Values>
bool has_operands(const torch::lazy::Node& node, const Values&... values) {
  std::size_t next = 0;
  [[maybe_unused]] const auto matches = [&](const auto& value) {
    if constexpr (requires { value.has_value(); }) {
      return !value.has_value() || node.nullable_operand(next++) == *value;
    } else {
      return node.nullable_operand(next++) == value;
    }
  };
  return (matches(values) && ...) && next == node.operands().size();
}

} // namespace torchgen_lib::lazy
#endif
