// A unity build joins several sources that hold this.
#ifndef TORCHGEN_LIB_BACKEND_COMPOSITES
#define TORCHGEN_LIB_BACKEND_COMPOSITES

// A CompositeImplicitAutograd operator has no derivative of its own: autograd records the calls of its decomposition.
// PyTorch stops using that as soon as a backend has a kernel, so what follows chooses between the two for each call.
namespace composites {

using c10::DispatchKey;
using c10::DispatchKeySet;
using c10::IValue;
using c10::OperatorHandle;
using torch::jit::Stack;

// Calls `visit` with each defined tensor of an argument or a result.
template <class Visitor>
void for_each_tensor(const IValue& value, const Visitor& visit) {
  if (value.isTensor() && value.toTensor().defined()) {
    visit(value.toTensor());
  } else if (value.isList()) {
    for (const IValue& item : value.toListRef()) {
      for_each_tensor(item, visit);
    }
  }
}

[[maybe_unused]] inline void decompose(const OperatorHandle& op, Stack* stack) {
  op.callBoxedForDispatchKey(DispatchKey::CompositeImplicitAutograd, *stack);
}

// The kernel of the autograd key. With `UsesAtensFormula`, the backend also has the operator that ATen's derivative calls.
template <bool UsesAtensFormula>
void choose_kernel(const OperatorHandle& op, DispatchKeySet keys, Stack* stack) {
  bool needs_gradient = false;
  bool has_tangent = false;
  for (const IValue& argument : torch::jit::last(*stack, op.schema().arguments().size())) {
    for_each_tensor(argument, [&](const Tensor& tensor) {
      needs_gradient |= tensor.requires_grad() && c10::GradMode::is_enabled();
      has_tangent |= tensor._fw_grad(/*level=*/0).defined();
    });
  }
  // Tensor subclasses, dispatch modes and the transforms of torch.func learn of views and writes from the decomposition.
  const bool is_intercepted = keys.has(DispatchKey::Functionalize) || keys.has(DispatchKey::Python);
  const bool hides_aliases = keys.has(DispatchKey::FuncTorchDynamicLayerBackMode) ||
      (is_intercepted && (op.schema().hasAnyAliasInfo() || op.hasTag(at::Tag::maybe_aliasing_or_mutating)));

  if (has_tangent || hides_aliases || (needs_gradient && !UsesAtensFormula)) {
    decompose(op, stack);
    return;
  }
  if (needs_gradient) {
    op.callBoxedForDispatchKey(DispatchKey::Autograd, *stack);
    return;
  }
  const at::AutoDispatchBelowAutograd guard;
  op.redispatchBoxed(keys & c10::after_autograd_keyset, stack);
}

// A kernel that the backend registers by hand has its own derivative, and stays.
template <bool UsesAtensFormula>
void register_choice(torch::Library& library, DispatchKey key, const char* name) {
  const auto op = c10::Dispatcher::singleton().findOp(torch::jit::parseName(std::string("aten::") + name));
  if (!op || !op->hasKernelForDispatchKey(key)) {
    library.impl(name, torch::CppFunction::makeFromBoxedFunction<&choose_kernel<UsesAtensFormula>>());
  }
}

// Returns the argument whose memory `result` shares without autograd's knowledge, or an undefined tensor.
[[maybe_unused]] inline Tensor untracked_base(const Tensor& result, c10::ArrayRef<IValue> arguments) {
  if (result.is_view() || !result.has_storage()) {
    return {};
  }
  Tensor base;
  bool is_argument = false;
  for (const IValue& argument : arguments) {
    for_each_tensor(argument, [&](const Tensor& tensor) {
      is_argument |= tensor.is_same(result);
      if (!base.defined() && !tensor.is_inference() && tensor.has_storage() && tensor.is_alias_of(result)) {
        base = tensor;
      }
    });
  }
  return is_argument ? Tensor() : base;
}

// Makes a result that shares an argument's memory a view of it. Returns false if strides alone cannot describe it.
[[maybe_unused]] inline bool track_view(IValue& result, c10::ArrayRef<IValue> arguments) {
  if (result.isTensorList()) {
    auto list = result.toTensorList();
    for (const auto i : c10::irange(list.size())) {
      IValue item = list.get(i);
      if (!track_view(item, arguments)) {
        return false;
      }
      list.set(i, item.toTensor());
    }
  } else if (result.isTensor() && result.toTensor().defined()) {
    const Tensor view = result.toTensor();
    const Tensor base = untracked_base(view, arguments);
    if (!base.defined()) {
      return true;
    }
    if (view.dtype() != base.dtype() || view.is_conj() != base.is_conj() || view.is_neg() != base.is_neg()) {
      return false;
    }
    result = base.as_strided_symint(view.sym_sizes(), view.sym_strides(), view.sym_storage_offset());
  }
  return true;
}

// ATen counts the writes and records the views of other operators on the ADInplaceOrView key. Without that, a later
// backward pass would use a tensor that has changed, or miss a write through a view.
[[maybe_unused]] inline void call_and_track(
    const c10::KernelFunction& kernel, const OperatorHandle& op, DispatchKeySet keys, Stack* stack) {
  if (c10::impl::tls_is_dispatch_key_excluded(DispatchKey::ADInplaceOrView)) {
    kernel.callBoxed(op, keys, stack);
    return;
  }
  const auto& parameters = op.schema().arguments();
  const auto given = torch::jit::last(*stack, parameters.size());
  const c10::SmallVector<IValue, 8> arguments(given.begin(), given.end());
  const size_t first_result = stack->size() - arguments.size();
  kernel.callBoxed(op, keys, stack);

  for (const auto i : c10::irange(parameters.size())) {
    if (parameters[i].alias_info() && parameters[i].alias_info()->isWrite()) {
      for_each_tensor(arguments[i], [](const Tensor& tensor) { tensor.unsafeGetTensorImpl()->bump_version(); });
    }
  }
  for (const auto i : c10::irange(first_result, stack->size())) {
    if (!track_view((*stack)[i], arguments)) {
      // Such as `real`. It only describes memory, so it can be done again, by operators that record their views.
      stack->resize(first_result);
      stack->insert(stack->end(), arguments.begin(), arguments.end());
      decompose(op, stack);
      return;
    }
  }
}

// The kernel of the backend's key, which inference mode reaches directly.
template <auto Wrapper>
void tracked(const OperatorHandle& op, DispatchKeySet keys, Stack* stack) {
  static const auto kernel = c10::KernelFunction::makeFromUnboxedRuntimeFunction(Wrapper);
  call_and_track(kernel, op, keys, stack);
}

} // namespace composites

#endif
