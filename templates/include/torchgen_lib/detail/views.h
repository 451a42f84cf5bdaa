#pragma once
// Makes a kernel's result a view in autograd's eyes, so that it shares its base's version counter and tangent.

#include <ATen/ops/alias.h>
#include <torchgen_lib/detail/alias_kernels.h>

namespace torchgen_lib::autograd {

// Takes the same view of another tensor, by calling the operator again. PyTorch gets a view's tangent that way.
class ViewReplay final : public torch::autograd::ViewFunc {
 public:
  // The view is tensor number `item` of the result at the position `result`.
  ViewReplay(c10::OperatorHandle op, torch::jit::Stack arguments, std::size_t base, std::size_t result, std::size_t item)
      : op_(std::move(op)), arguments_(std::move(arguments)), base_(base), result_(result), item_(item) {}

  at::Tensor operator()(const at::Tensor& base) const override {
    auto stack = arguments_;
    stack[base_] = base;
    op_.callBoxed(stack);
    variable_list views;
    for_each_present([&](const at::Tensor& view) { views.push_back(view); }, stack[result_]);
    return views.at(item_);
  }

  std::unique_ptr<ViewFunc> clone_and_set(std::optional<std::vector<c10::SymInt>>, std::optional<variable_list>)
      const override {
    return std::make_unique<ViewReplay>(op_, arguments_, base_, result_, item_);
  }

 private:
  c10::OperatorHandle op_;
  torch::jit::Stack arguments_;
  std::size_t base_;
  std::size_t result_;
  std::size_t item_;
};

// A write to the view or to its base makes autograd rebuild the view's history without the operator's formulas.
// PyTorch refuses that for the views of a custom Function, and these get the same mark.
inline torch::autograd::CreationMeta how_view_is_made() {
  using torch::autograd::CreationMeta;
  if (c10::InferenceMode::is_enabled()) {
    return CreationMeta::INFERENCE_MODE;
  }
  return c10::GradMode::is_enabled() ? CreationMeta::IN_CUSTOM_FUNCTION : CreationMeta::NO_GRAD_MODE;
}

// Returns the one of `candidates` that the view belongs to, or an undefined tensor. `item` is its place in its result.
inline at::Tensor base_among(const variable_list& candidates, const at::Tensor& view, std::size_t item) {
  if (candidates.size() == 1) {
    return candidates[0];
  }
  const auto is_base = [&](const at::Tensor& base) { return shares_storage(base, view); };
  if (item < candidates.size() && is_base(candidates[item])) {
    return candidates[item];
  }
  const auto found = std::find_if(candidates.begin(), candidates.end(), is_base);
  if (found != candidates.end()) {
    return *found;
  }
  // The tensors of torch.func hide their storage.
  return item < candidates.size() && !view.has_storage() ? candidates[item] : at::Tensor();
}

// `replay` is null if the operator cannot be called again to take the view.
[[gnu::cold]] inline at::Tensor as_view_of(
    const at::Tensor& base,
    const at::Tensor& result,
    const std::string& operator_name,
    std::unique_ptr<torch::autograd::ViewFunc> replay) {
  if (!base.defined() || base.is_inference() || result.is_inference()) {
    return result;
  }
  // The kernel may return its argument itself, or a tensor that it keeps.
  const bool is_new = !is_kept(result) && !result.is_same(base) && !result.unsafeGetTensorImpl()->autograd_meta();
  const auto view = is_new ? result : at::alias(result);
  if (!is_differentiable(base) || !is_differentiable(view)) {
    return torch::autograd::as_view(base, view, /*is_bw_differentiable=*/false, /*is_fw_differentiable=*/false);
  }
  if (!replay) {
    replay = std::make_unique<torch::autograd::ErroringViewFunc>(
        "the view that " + operator_name + " returned cannot be taken again, as forward AD needs: " +
        "the operator writes an argument, or may view one of several tensors");
  }
  const auto inverse = [operator_name](const at::Tensor&) -> at::Tensor {
    C10_THROW_ERROR(NotImplementedError, "the view that " + operator_name + " returned cannot be inverted");
  };
  return torch::autograd::as_view(base, view, true, true, std::move(replay), inverse, how_view_is_made());
}

// Ties each tensor of one result of a call to its base. `writes` says whether the operator writes an argument.
[[gnu::cold]] inline void track_view(
    const Output& output,
    const c10::OperatorHandle& op,
    const torch::jit::Stack& arguments,
    c10::IValue& result,
    bool writes) {
  variable_list candidates;
  for (const auto position : output.arguments) {
    for_each_present([&](const at::Tensor& tensor) { candidates.push_back(tensor); }, arguments[position]);
  }
  const auto base = output.arguments[0];
  const bool can_replay = !writes && output.arguments.size() == 1 && arguments[base].isTensor();
  std::size_t item = 0;
  result = replace_tensors(result, [&](const at::Tensor& view) {
    auto replay = can_replay ? std::make_unique<ViewReplay>(op, arguments, base, output.position, item) : nullptr;
    return as_view_of(base_among(candidates, view, item++), view, op.schema().name(), std::move(replay));
  });
}

} // namespace torchgen_lib::autograd
