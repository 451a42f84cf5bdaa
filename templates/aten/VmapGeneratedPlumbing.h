#pragma once
// ${generated_comment}

// `NAME_generated_plumbing<decltype(&rule), &rule>` is the FuncTorchBatched kernel around a batch rule.
// The rule takes each tensor with its batch dimension, if it has one, and returns each tensor with its own.

#include <ATen/Operators.h>
#include <ATen/functorch/PlumbingHelper.h>

namespace at::functorch {

${batching_scope}

${plumbing}

} // namespace at::functorch
