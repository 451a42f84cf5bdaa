#pragma once
// Says which transform of torch.func cannot take a call that has tensors inside a tuple, a dict or a list of lists.

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/functorch/DynamicLayer.h>
#include <torchgen_lib/detail/hidden_tensors.h>

#include <algorithm>

namespace torchgen_lib {

// True for the types in which torch.func finds the tensors: one tensor or one list, either of which may be optional.
inline bool is_flat(const c10::Type& type, bool may_be_list = true) {
  if (const auto* optional = type.castRaw<c10::OptionalType>()) {
    return is_flat(*optional->getElementType(), may_be_list);
  }
  if (const auto* list = type.castRaw<c10::ListType>(); list && may_be_list) {
    return is_flat(*list->getElementType(), /*may_be_list=*/false);
  }
  return type.kind() != c10::TypeKind::AnyType && type.containedTypes().empty();
}

// True for a Dict, and for an optional or a Union that may be one.
inline bool may_be_dict(const c10::Type& type) {
  if (type.isUnionType()) {
    const auto members = type.containedTypes();
    return std::any_of(members.begin(), members.end(), [](const auto& member) { return may_be_dict(*member); });
  }
  return type.kind() == c10::TypeKind::DictType;
}

inline const char* name_of(at::functorch::TransformType transform) {
  switch (transform) {
    case at::functorch::TransformType::Vmap:
      return "vmap";
    case at::functorch::TransformType::Grad:
      return "torch.func.grad";
    case at::functorch::TransformType::Jvp:
      return "torch.func.jvp";
    default:
      return "torch.func.functionalize";
  }
}

// The first kernel that every transform of torch.func reaches. It refuses what the transform would get wrong, or
// would fail on with an internal assertion.
inline void check_transform(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack* stack) {
  using at::functorch::TransformType;
  const auto transform = at::functorch::maybeCurrentDynamicLayer().value().key();
  const bool has_batch_rule = op.hasKernelForDispatchKey(c10::DispatchKey::FuncTorchBatched);
  const auto& schema = op.schema();
  const auto values = torch::jit::last(*stack, schema.arguments().size());
  const auto refuse = [&](const auto&... what) {
    TORCH_CHECK(false, op.operator_name(), ": ", name_of(transform), " cannot take ", what...);
  };

  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto& argument = schema.arguments()[i];
    const auto& type = *argument.type();
    bool is_handled = is_flat(type);
    if (transform == TransformType::Vmap) {
      const bool is_optional_list = type.kind() == c10::TypeKind::OptionalType && values[i].isList();
      is_handled = has_batch_rule || (is_handled && !is_optional_list);
    }
    if (values[i].isGenericDict() || (!is_handled && any_tensor(is_wrapped_by_torch_func, values[i]))) {
      refuse("the argument '", argument.name(), "' of the type ", type.str());
    }
  }
  // PyTorch's own kernel for this key is not exported, but an operator that has no kernel of its own here has it.
  static const auto plain_operator = c10::Dispatcher::singleton().findSchemaOrThrow("aten::abs", "");
  const auto refuse_results = transform == TransformType::Grad || transform == TransformType::Jvp;
  for (const auto& result : schema.returns()) {
    if (may_be_dict(*result.type()) || (refuse_results && !is_flat(*result.type()))) {
      refuse("a result of the type ", result.type()->str());
    }
  }
  plain_operator.getComputedKernelForDispatchKey(c10::DispatchKey::FuncTorchDynamicLayerFrontMode)
      .callBoxed(op, keys, stack);
}

} // namespace torchgen_lib
