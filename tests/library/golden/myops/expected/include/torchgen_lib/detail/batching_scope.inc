// The innermost vmap, for the length of one call. What the rule calls is not batched at this level again.
class BatchingScope {
 public:
  explicit BatchingScope(const char* operator_name) : level_(current_level(operator_name)) {}

  template <class... Tensors>
  bool any_batched(const Tensors&... tensors) const {
    return (isBatchedAtLevel(tensors, level_) || ...);
  }

  std::tuple<Tensor, std::optional<int64_t>> unwrap(const Tensor& tensor) const {
    return unwrapTensorAtLevel(tensor, level_);
  }

  std::tuple<std::optional<Tensor>, std::optional<int64_t>> unwrap(const std::optional<Tensor>& tensor) const {
    if (!tensor.has_value()) {
      return {};
    }
    return unwrap(*tensor);
  }

  Tensor wrap(Tensor tensor, std::optional<int64_t> batch_dim) const {
    return makeBatched(std::move(tensor), batch_dim, level_);
  }

  std::optional<Tensor> wrap(std::optional<Tensor> tensor, std::optional<int64_t> batch_dim) const {
    return tensor.has_value() ? wrap(std::move(*tensor), batch_dim) : tensor;
  }

  std::vector<Tensor> wrap(std::vector<Tensor> tensors, std::optional<int64_t> batch_dim) const {
    return makeBatchedVector(std::move(tensors), batch_dim, level_);
  }

 private:
  static int64_t current_level(const char* operator_name) {
    const auto layer = maybeCurrentDynamicLayer();
    TORCH_CHECK(
        layer.has_value(),
        operator_name,
        " got a batched tensor outside of vmap: your tensor may have escaped from inside a function being vmapped");
    return layer->layerId();
  }

  c10::impl::ExcludeDispatchKeyGuard guard_{DispatchKey::FuncTorchBatched};
  int64_t level_;
};
