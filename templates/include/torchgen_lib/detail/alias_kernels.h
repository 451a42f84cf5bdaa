#pragma once
// The kernels on the ADInplaceOrView key. They are boxed, so an operator adds no code to compile.

#include <c10/util/ScopeExit.h>
#include <torch/library.h>
#include <torchgen_lib/detail/forward.h>

namespace torchgen_lib::autograd {

// An output that holds tensors: a result, or an argument that the operator writes.
struct Output {
  enum Kind { result, view, result_or_argument, written };

  Kind kind;
  const char* name;
  // The position among the results, or for `written` among the arguments.
  std::size_t position;
  // The positions of the arguments that a `view` views, or that a `result_or_argument` is if the call has them.
  std::vector<std::size_t> arguments = {};
  // For a `view`, this is `track_view` of views.h. So only a source that has views compiles that.
  void (*track)(const Output&, const c10::OperatorHandle&, const torch::jit::Stack&, c10::IValue&, bool) = nullptr;
};

// Bumps the version counters of written tensors, and ties views to their bases.
class AliasKernel : public c10::OperatorKernel {
 public:
  explicit AliasKernel(std::vector<Output> outputs) : outputs_(std::move(outputs)) {
    for (const auto& output : outputs_) {
      writes_ |= output.kind == Output::written;
      has_views_ |= output.kind == Output::view;
    }
  }

  void operator()(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack* stack) {
    call_below(op, keys, stack, /*tracks_aliases=*/true);
  }

 protected:
  using Tensors = c10::SmallVector<at::Tensor, 8>;

  static c10::IValue* last(torch::jit::Stack* stack, std::size_t count) { return stack->data() + stack->size() - count; }

  Tensors written_among(const c10::IValue* arguments) const {
    Tensors written;
    for (const auto& output : outputs_) {
      if (output.kind == Output::written) {
        for_each_present([&](const at::Tensor& tensor) { written.push_back(tensor); }, arguments[output.position]);
      }
    }
    return written;
  }

  void call_below(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack* stack, bool tracks_aliases) {
    const WithoutAutograd guard;
    keys = keys & c10::after_ADInplaceOrView_keyset;
    if (!tracks_aliases || !(writes_ || has_views_)) {
      op.redispatchBoxed(keys, stack);
      return;
    }
    // The call takes its arguments off the stack.
    const auto count = op.schema().arguments().size();
    const auto written = written_among(last(stack, count));
    const auto arguments = has_views_ ? torch::jit::last(*stack, count).vec() : torch::jit::Stack();
    op.redispatchBoxed(keys, stack);
    bump_versions(written);
    if (has_views_) {
      auto* results = last(stack, op.schema().returns().size());
      for (const auto& output : outputs_) {
        if (output.kind == Output::view) {
          output.track(output, op, arguments, results[output.position], writes_);
        }
      }
    }
  }

  const std::vector<Output> outputs_;
  bool writes_ = false;
  bool has_views_ = false;
};

// The dispatcher takes no keys from the tensors in a tuple, a Dict or a `Tensor[]?`. A call that has no other tensors
// skips its Autograd kernel, but does come here. So this sends it back up, if one of them is being differentiated.
class AutogradFinder final : public AliasKernel {
 public:
  AutogradFinder(std::vector<Output> outputs, std::vector<std::size_t> hidden)
      : AliasKernel(std::move(outputs)), hidden_(std::move(hidden)) {}

  void operator()(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack* stack) {
    // An Autograd kernel of the user's need not turn autograd off before it passes the call on.
    static thread_local const AutogradFinder* sender = nullptr;
    const auto skipped = sender == this ? c10::DispatchKeySet() : skipped_keys(op, *stack);
    if (skipped.empty()) {
      call_below(op, keys, stack, /*tracks_aliases=*/true);
      return;
    }
    const auto restore = c10::make_scope_exit([outer = std::exchange(sender, this)] { sender = outer; });
    op.redispatchBoxed((keys & c10::after_autograd_keyset) | skipped, stack);
  }

 private:
  c10::DispatchKeySet skipped_keys(const c10::OperatorHandle& op, torch::jit::Stack& stack) const {
    c10::DispatchKeySet skipped;
    if (c10::impl::tls_is_dispatch_key_excluded(c10::DispatchKey::AutogradFunctionality)) {
      return skipped;
    }
    const auto add_keys = [&](const at::Tensor& tensor) {
      if (requires_grad(tensor) || has_tangent(tensor)) {
        skipped = skipped | c10::getAutogradRelatedKeySetFromBackend(tensor.key_set().highestBackendKey());
      }
    };
    const auto arguments = torch::jit::last(stack, op.schema().arguments().size());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (std::find(hidden_.begin(), hidden_.end(), i) != hidden_.end()) {
        for_each_present(add_keys, arguments[i]);
      } else if (any_tensor([](const at::Tensor& tensor) { return !tensor.is_inference(); }, arguments[i])) {
        return {};
      }
    }
    return skipped;
  }

  const std::vector<std::size_t> hidden_;
};

[[gnu::cold]] C10_NOINLINE inline torch::CppFunction tracking_aliases(std::initializer_list<Output> outputs) {
  return torch::CppFunction::makeFromBoxedFunctor(std::make_unique<AliasKernel>(outputs));
}

// `hidden` has the positions of the arguments in which the dispatcher does not look.
[[gnu::cold]] C10_NOINLINE inline torch::CppFunction
finding_autograd(std::initializer_list<Output> outputs, std::initializer_list<std::size_t> hidden) {
  return torch::CppFunction::makeFromBoxedFunctor(std::make_unique<AutogradFinder>(outputs, hidden));
}

} // namespace torchgen_lib::autograd
