#pragma once
// Forward mode: the primal values and tangents of a call's tensors.

#include <ATen/ops/_efficientzerotensor.h>
#include <ATen/ops/complex.h>
#include <ATen/ops/full_like.h>
#include <ATen/ops/real.h>
#include <ATen/TensorOperators.h>
#include <torchgen_lib/detail/backward.h>

namespace torchgen_lib::autograd {

template <class... Tensors>
bool has_tangent(const Tensors&... tensors) {
  const auto is_dual = [](const at::Tensor& tensor) {
    // The first test is the quicker one, and most tensors fail it.
    return tensor.unsafeGetTensorImpl()->autograd_meta() && tensor._fw_grad(0).defined();
  };
  return any_tensor(is_dual, tensors...);
}

// `copy` is for an operator that writes: any of its arguments may share memory with what it writes.
template <class Tensors>
C10_NOINLINE auto primal(const Tensors& tensors, bool copy = false) {
  return map_tensors(tensors, [&](const at::Tensor& tensor) {
    if (tensor.unsafeGetTensorImpl()->is_wrapped_number()) {
      return tensor;
    }
    return copy ? tensor._fw_primal(0).clone() : tensor._fw_primal(0);
  });
}

template <class Tensors>
C10_NOINLINE auto tangent(const Tensors& tensors, bool copy = false) {
  return map_tensors(tensors, [&](const at::Tensor& tensor) {
    if (!has_tangent(tensor)) {
      return at::_efficientzerotensor_symint(tensor.sym_sizes(), tensor.options());
    }
    return copy ? tensor._fw_grad(0).clone() : tensor._fw_grad(0);
  });
}

inline at::Tensor expanded_like(const at::Tensor& output, const at::Tensor& value) {
  const bool fits = TORCH_GUARD_OR_FALSE(c10::sym_equals(value.sym_sizes(), output.sym_sizes()));
  return fits ? value : value.expand_symint(output.sym_sizes());
}

// A formula may leave the broadcasting and the promotion to this.
inline at::Tensor shaped_like(const at::Tensor& output, const at::Tensor& value) {
  return expanded_like(output, value.is_complex() && !output.is_complex() ? at::real(value) : value).to(output.options());
}

C10_NOINLINE inline void set_tangent(const OptionalTensor& output, const at::Tensor& value, bool is_written) {
  if (!output.has_value() || !is_differentiable(*output)) {
    return;
  }
  if (is_written && has_tangent(*output)) {
    // The views of a written tensor share its tangent, so that is written too.
    const auto& own = output->_fw_grad(0);
    own.grad_fn(); // Without this refresh, a view passes for a leaf once another view of its base has been written.
    value.defined() ? own.copy_(shaped_like(*output, value)) : own.zero_();
  } else if (value.defined()) {
    // A formula may give an input's own tangent, which a later write to the output must not change.
    const bool is_shared = value.use_count() > 1 || value._is_zerotensor() ||
        value.unsafeGetTensorImpl()->unsafe_storage().use_count() > 1;
    const auto shaped = shaped_like(*output, value);
    output->_set_fw_grad(is_shared || shaped.is_view() ? shaped.clone() : shaped, 0, is_written);
  }
}

template <class Tensors>
  requires(!std::is_convertible_v<Tensors, OptionalTensor>)
void set_tangent(const Tensors& outputs, const variable_list& values, bool is_written) {
  std::size_t count = 0;
  for_each_tensor(outputs, [&](const at::Tensor&) { ++count; });
  TORCH_CHECK(values.size() == count, "a formula gave ", values.size(), " tangents for ", count);
  auto value = values.begin();
  for_each_tensor(outputs, [&](const at::Tensor& output) { set_tangent(output, *value++, is_written); });
}

// Adds one input's share to the tangent of a pointwise operator. `gradient` is the input's backward formula.
C10_NOINLINE inline void add_element_wise(
    at::Tensor& sum,
    const at::Tensor& output,
    const at::Tensor& tangent,
    c10::function_ref<at::Tensor(const at::Tensor&)> gradient) {
  if (!tangent.defined() || tangent._is_zerotensor()) {
    return;
  }
  const auto gradient_for = [&](const at::Tensor& grad) {
    const at::Tensor share = gradient(expanded_like(output, grad).to(output.options()));
    TORCH_CHECK(
        !share.defined() || c10::sym_equals(share.sym_sizes(), output.sym_sizes()).expect_true(__FILE__, __LINE__),
        "auto_element_wise needs gradients of the output's shape: leave the sum over broadcast dimensions to autograd");
    return share;
  };
  // Each element has a real Jacobian of up to 2 by 2, and the formula multiplies by its transpose. The gradient for 1
  // is its first row, and that for i its second. This holds whether or not the operator is holomorphic.
  const auto row_times_tangent = [&](const at::Scalar& unit) {
    const auto row = gradient_for(at::full_like(output.detach(), unit));
    return row.defined() ? at::real(row.conj() * tangent).to(c10::toRealValueType(output.scalar_type())) : row;
  };
  const bool is_real = !output.is_complex() && !tangent.is_complex();
  auto share = is_real ? gradient_for(tangent) : row_times_tangent(1);
  if (!share.defined()) {
    return;
  }
  if (output.is_complex()) {
    share = at::complex(share, row_times_tangent(c10::complex<double>(0, 1)));
  }
  sum = sum.defined() ? sum + share : share;
}

template <class Tensors>
C10_NOINLINE void check_no_tangent(const char* operator_name, const char* input_name, const Tensors& input) {
  TORCH_CHECK_NOT_IMPLEMENTED(
      !has_tangent(input),
      "Trying to use forward AD with ", operator_name, " for '", input_name, "', ",
      "but no formula in the library's derivatives file reads '", input_name, "_t'");
}

template <class Tensors>
[[gnu::cold]] C10_NOINLINE void no_tangent_formula(const char* operator_name, const char* output_name, const Tensors& output) {
  TORCH_CHECK_NOT_IMPLEMENTED(
      !any_tensor(is_differentiable, output),
      "Trying to use forward AD with ", operator_name, " that does not support it: ",
      "the library's derivatives file has no formula for '", output_name, "'");
}

template <class... Tensors>
void check_not_differentiated(const char* reason, const Tensors&... tensors) {
  TORCH_CHECK(!requires_grad(tensors...), reason, ", but one of the arguments requires grad");
  TORCH_CHECK_NOT_IMPLEMENTED(!has_tangent(tensors...), reason, ", but one of the arguments has a tangent");
}

} // namespace torchgen_lib::autograd
