[[maybe_unused]] at::Tensor to_meta(const at::Tensor& tensor) {
  if (!tensor.defined()) {
    return {};
  }
  at::Tensor meta = at::detail::empty_strided_symint_meta(tensor.sym_sizes(), tensor.sym_strides(), tensor.scalar_type());
  // A Python number has less say in the result's dtype than a tensor.
  if (tensor.unsafeGetTensorImpl()->is_wrapped_number()) {
    meta.unsafeGetTensorImpl()->set_wrapped_number(true);
  }
  return meta;
}

[[maybe_unused]] std::optional<at::Tensor> to_meta(const std::optional<at::Tensor>& tensor) {
  return tensor.has_value() ? std::make_optional(to_meta(*tensor)) : std::nullopt;
}

[[maybe_unused]] std::vector<at::Tensor> to_meta(at::ITensorListRef tensors) {
  std::vector<at::Tensor> metas;
  for (const at::Tensor& tensor : tensors) {
    metas.push_back(to_meta(tensor));
  }
  return metas;
}

[[maybe_unused]] torch::lazy::Shape shape_of(const at::Tensor& tensor) {
  return {tensor.scalar_type(), tensor.sizes()};
}
