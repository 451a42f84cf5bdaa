[[maybe_unused]] constexpr const char* kIsOutFunction = "because it is an out= function";
[[maybe_unused]] constexpr const char* kHasNoFormula =
    "because it has not been implemented yet.\nIts entry in derivatives.yaml needs a forward formula.";

[[maybe_unused]] c10::OptionalArrayRef<c10::SymInt> sizes_if_given(const std::optional<Tensor>& tensor) {
  return tensor.has_value() ? c10::OptionalArrayRef<c10::SymInt>(tensor->sym_sizes()) : std::nullopt;
}

[[maybe_unused]] void check_same_length(at::TensorList first, at::TensorList second) {
  TORCH_CHECK(
      first.size() == second.size(),
      "Tensor lists must have the same number of tensors, got ", first.size(), " and ", second.size());
}

// The value of a tensor that is about to be written. Both modes of differentiation share one copy.
[[maybe_unused]] const Tensor& copy_once(std::optional<Tensor>& copy, const Tensor& tensor) {
  return copy.has_value() ? *copy : copy.emplace(tensor.clone());
}

// Gives the node that the tensor's history now ends in, which for a view wraps `node`. Torch 2.13 does not tell.
template <class Pointer>
c10::intrusive_ptr<Node> rebase(const Tensor& tensor, const Pointer& node) {
  if constexpr (std::is_void_v<decltype(rebase_history(tensor, node))>) {
    rebase_history(tensor, node);
    return node;
  } else {
    return rebase_history(tensor, node);
  }
}

${announce}

template <class Tensors>
bool is_dual(const Tensors& tensors) {
  if constexpr (std::is_same_v<Tensors, Tensor>) {
    return tensors.defined() && tensors._fw_grad(0).defined();
  } else if constexpr (std::is_same_v<Tensors, std::optional<Tensor>>) {
    return isFwGradDefined(tensors);
  } else {
    return isFwGradDefinedTensorList(tensors);
  }
}

template <class... Tensors>
bool has_tangent(const Tensors&... tensors) {
  return (is_dual(tensors) || ...);
}

template <class... Tensors>
void check_no_tangents(const char* name, const char* reason, const Tensors&... tensors) {
  TORCH_CHECK_NOT_IMPLEMENTED(
      !has_tangent(tensors...), "Trying to use forward AD with ", name, " that does not support it ", reason);
}

// Zeros that take no memory stand in for a missing tangent.
[[maybe_unused]] Tensor tangent_or_zeros(const std::optional<Tensor>& given) {
  auto tensor = toNonOptTensor(given);
  auto tangent = toNonOptFwGrad(given);
  if (tensor.defined() && !tangent.defined()) {
    tangent = at::_efficientzerotensor_symint(tensor.sym_sizes(), tensor.options());
  }
  update_wrapped_number(tensor, tangent);
  return tangent;
}

[[maybe_unused]] Tensor tangent_to_write(const Tensor& tensor) {
  return is_dual(tensor) ? tensor._fw_grad(0) : at::zeros_symint(tensor.sym_sizes(), tensor.options());
}

// Reverse mode may save what a formula reads, and the tangent itself is then written.
[[maybe_unused]] Tensor tangent_to_read(const Tensor& tensor) {
  return GradMode::is_enabled() ? tangent_to_write(tensor).clone() : tangent_to_write(tensor);
}

// The views of a written tensor share its tangent, so that is written too.
[[maybe_unused]] Tensor written_over_tangent(const Tensor& tensor, const Tensor& value) {
  return is_dual(tensor) ? tensor._fw_grad(0).copy_(value) : value;
}

[[maybe_unused]] void set_tangent(const Tensor& output, const Tensor& tangent, bool is_inplace) {
  if (tangent.defined() && output.defined()) {
    output._set_fw_grad(tangent, /*level=*/0, is_inplace);
  }
}

[[maybe_unused]] void set_tangent(const variable_list& outputs, const variable_list& tangents, bool is_inplace) {
  TORCH_INTERNAL_ASSERT(tangents.empty() || tangents.size() == outputs.size());
  for (const auto i : c10::irange(tangents.size())) {
    set_tangent(outputs[i], tangents[i], is_inplace);
  }
}

template <class Operator, class Result, class... Arguments>
Result decomposed(c10::DispatchKeySet keys, Arguments&... arguments) {
  static const auto handle = c10::Dispatcher::singleton().findSchemaOrThrow(Operator::name, Operator::overload_name);
  const std::string_view name = Operator::name;
  return torch::autograd::impl::run_jit_decomposition_with_args_for_jvp<Result>(
      name.substr(name.rfind(':') + 1), handle, keys, arguments...);
}
