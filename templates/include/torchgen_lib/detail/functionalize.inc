// What every kernel below does with its tensors, for a tensor, an optional one, and lists of either.

using OptionalTensor = std::optional<Tensor>;
using OptionalTensorList = c10::List<OptionalTensor>;

// The value under the functional wrapper, if there is one, as of the last sync.
[[maybe_unused]] inline Tensor unwrap(const Tensor& t) {
  return impl::isFunctionalTensor(t) ? impl::from_functional_tensor(t) : t;
}
[[maybe_unused]] inline OptionalTensor unwrap(const OptionalTensor& t) {
  return impl::isFunctionalTensor(t) ? impl::from_functional_tensor(t) : t;
}
[[maybe_unused]] inline std::vector<Tensor> unwrap(ITensorListRef list) {
  return impl::isFunctionalTensor(list) ? impl::from_functional_tensor(list)
                                        : std::vector<Tensor>(list.begin(), list.end());
}
[[maybe_unused]] inline OptionalTensorList unwrap(const OptionalTensorList& list) {
  return impl::isFunctionalTensor(list) ? impl::from_functional_tensor(list) : list;
}

// The same, with the writes to its aliases applied.
template <class Tensors>
auto current_value(const Tensors& tensors) {
  if (impl::isFunctionalTensor(tensors)) {
    impl::sync(tensors);
  }
  return unwrap(tensors);
}

// Whether a write to this argument can be recorded. An absent argument is not written.
template <class Tensors>
bool records_writes(const Tensors& tensors) {
  if constexpr (std::is_same_v<Tensors, OptionalTensor>) {
    if (!tensors.has_value() || !tensors->defined()) {
      return true;
    }
  }
  return impl::isFunctionalTensor(tensors);
}

// Makes `value` the value of `target` and of its aliases.
template <class Tensors, class Values>
void record_write(const Tensors& target, const Values& value) {
  const auto before = impl::from_functional_tensor(target);
  impl::replace_(target, value);
  impl::commit_update(target);
  impl::sync(target);
  impl::propagate_xla_data_direct(before, impl::from_functional_tensor(target));
}
[[maybe_unused]] inline void record_write(const OptionalTensor& target, const OptionalTensor& value) {
  if (value.has_value() && value->defined()) {
    record_write(target.value(), *value);
  }
}

// A plain tensor cannot hold a functional value. XLA is exempt: `cpu_tensor.copy_(xla_tensor)` is how data leaves it.
template <class... Inputs>
void check_plain_write(const Inputs&... inputs) {
  const auto is_xla = [](const auto& input) {
    if constexpr (std::is_same_v<decltype(input), const Tensor&>) {
      return input.defined() && input.device().is_xla();
    } else {
      return false;
    }
  };
  TORCH_CHECK(
      (is_xla(inputs) || ...) || !(impl::isFunctionalTensor(inputs) || ...),
      "mutating a non-functional tensor with a functional tensor is not allowed. ",
      "Please ensure that all of your inputs are wrapped inside of a functionalize() call.");
}

// For a call on meta tensors that no transform or mode should see.
struct MetaCallGuard {
  AutoDispatchSkipFunctionalize skip;
  c10::impl::ExcludeDispatchKeyGuard exclude{exclude_keys_for_meta_dispatch};
};

// Lazy backends do not track strides, so a view's are taken from the same call on meta tensors.
[[maybe_unused]] inline bool needs_meta_strides(const Tensor& base) {
  const auto keys = base.key_set();
  return (keys.has_backend(c10::BackendComponent::XLABit) || keys.has_backend(c10::BackendComponent::LazyBit)) &&
      !disable_meta_reference();
}

[[maybe_unused]] inline InverseReturnMode inverse_mode(bool reapply_views) {
  return reapply_views ? InverseReturnMode::ViewOrScatterInverse : InverseReturnMode::NeverView;
}

[[maybe_unused]] inline bool is_symbolic(const c10::SymInt& value) {
  return value.is_symbolic();
}
[[maybe_unused]] inline bool is_symbolic(c10::SymIntArrayRef values) {
  return std::any_of(values.begin(), values.end(), [](const c10::SymInt& value) { return value.is_symbolic(); });
}
