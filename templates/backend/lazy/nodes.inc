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

using NodePairs = std::set<std::pair<const torch::lazy::Node*, const torch::lazy::Node*>>;

// Output's own == compares hashes, which are equal for any two inputs of one shape.
inline bool same_output(const torch::lazy::Output& a, const torch::lazy::Output& b, NodePairs& seen) {
  if (a.index != b.index || a.node->hash() != b.node->hash()) {
    return false;
  }
  if (a.node == b.node || !seen.emplace(a.node, b.node).second) {
    return true;
  }
  // Some nodes, such as constants, are made anew in each step.
  const auto &left = a.node->operands(), &right = b.node->operands();
  return a.node->op() != *torch::lazy::ltc_device_data &&
      std::equal(left.begin(), left.end(), right.begin(), right.end(), [&](const auto& x, const auto& y) {
        return same_output(x, y, seen);
      });
}

// Whether the operands of `node` are those of `values` that are present.
inline bool has_operands(const torch::lazy::Node& node, std::initializer_list<std::optional<torch::lazy::Value>> values) {
  NodePairs seen;
  auto next = node.operands().begin();
  for (const auto& value : values) {
    if (value && (next == node.operands().end() ||
                  !same_output(*next++, torch::lazy::Output(value->node.get(), value->index), seen))) {
      return false;
    }
  }
  return next == node.operands().end();
}

} // namespace torchgen_lib::lazy
#endif
