using Inverses = at::functionalization::FunctionalInverses;
[[maybe_unused]] constexpr auto kAlwaysView = at::functionalization::InverseReturnMode::AlwaysView;

// How to get a view from its base and the base from the view. Where these are empty, `as_strided` does both.
struct Replay {
  std::unique_ptr<autograd::ViewFunc> forward;
  std::function<Tensor(const Tensor&)> inverse;
};

[[maybe_unused]] bool needs_replay(const Tensor& base) {
  const auto& tensor = *base.unsafeGetTensorImpl();
  const bool is_asked_for = c10::AutogradState::get_tls_state().get_view_replay_enabled();
  return is_asked_for || tensor.is_python_dispatch() || !tensor.support_as_strided();
}

// How a view was made decides whether it may be written later.
[[maybe_unused]] Tensor tracked_view(const Tensor& base, const Tensor& view, Replay replay, CreationMeta creation) {
  if (InferenceMode::is_enabled()) {
    creation = CreationMeta::INFERENCE_MODE;
  } else if (!at::GradMode::is_enabled()) {
    creation = CreationMeta::NO_GRAD_MODE;
  }
  return as_view(base, view, true, true, std::move(replay.forward), std::move(replay.inverse), creation);
}
