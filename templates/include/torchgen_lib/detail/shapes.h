#pragma once
// The results of pointwise operators, for sizes that may be symbolic.

#include <ATen/EmptyTensor.h>
#include <ATen/ExpandUtils.h>
#include <ATen/TensorIterator.h>
#include <ATen/native/TypeProperties.h>
#include <c10/core/DefaultDtype.h>
#include <torchgen_lib/detail/dim_order.h>
#include <torchgen_lib/detail/tensors.h>

#include <algorithm>
#include <utility>

namespace torchgen_lib {

template <class... Tensors>
at::ScalarType common_dtype(const Tensors&... tensors) {
  at::native::ResultTypeState state;
  for_each_present([&](const at::Tensor& t) { state = at::native::update_result_type_state(t, state); }, tensors...);
  return at::native::result_type(state);
}

template <class... Tensors>
at::ScalarType result_dtype(bool integers_become_float, const Tensors&... inputs) {
  const auto dtype = common_dtype(inputs...);
  const bool changes = integers_become_float && c10::isIntegralType(dtype, /*includeBool=*/true);
  return changes ? c10::get_default_dtype_as_scalartype() : dtype;
}

// On the CPU alone, TensorIterator converts inputs before it reads their strides, which changes those of an input that
// is expanded or has gaps. A Meta kernel does not know the device, so such a call has a contiguous result on any.
template <class... Tensors>
bool has_contiguous_result(bool integers_become_float, const Tensors&... inputs) {
  const auto is_restrided = [&](const at::Tensor& input) {
    return !input.is_contiguous_or_false() && input.scalar_type() != result_dtype(integers_become_float, inputs...) &&
        !input.is_non_overlapping_and_dense();
  };
  return any_tensor(is_restrided, inputs...);
}

// Only the CUDA loops of two inputs can read a scalar that is on the CPU. For the others, it is written to the device.
// Unlike a copy, that can be captured in a CUDA graph.
inline at::Tensor with_scalar_on_device(const at::Tensor& input, const at::Tensor& on_device) {
  if (!input.is_cpu() || input.dim() != 0) {
    return input;
  }
  at::Tensor moved = on_device.new_full({}, input.item(), on_device.options().dtype(input.scalar_type()));
  moved.unsafeGetTensorImpl()->set_wrapped_number(input.unsafeGetTensorImpl()->is_wrapped_number());
  return moved;
}

// The meta function of a ufunc.
template <class... Tensors>
void build_ufunc(at::TensorIteratorBase& iter, bool integers_become_float, const Tensors&... inputs) {
  at::TensorIteratorConfig config;
  config.set_check_mem_overlap(true)
      .promote_inputs_to_common_dtype(true)
      .promote_integer_inputs_to_float(integers_become_float)
      .cast_common_dtype_to_outputs(true)
      .enforce_safe_casting_to_output(true)
      .allow_cpu_scalars(sizeof...(inputs) == 2)
      .enforce_linear_iteration(has_contiguous_result(integers_become_float, inputs...))
      .add_output(iter.maybe_get_output());
  const at::Tensor* on_cuda = nullptr;
  if constexpr (sizeof...(inputs) > 2) {
    for_each_present([&](const at::Tensor& input) { on_cuda = input.is_cuda() ? &input : on_cuda; }, inputs...);
  }
  if (on_cuda) {
    (config.add_owned_const_input(with_scalar_on_device(inputs, *on_cuda)), ...);
  } else {
    (config.add_const_input(inputs), ...);
  }
  iter.build(config);
}

// A ufunc's function takes a Scalar in the loop's type. PyTorch's conversion refuses what is too large for that type,
// but it drops a fraction, makes 255 of -1, and makes true of 2.
inline void check_fits_loop(const at::TensorIteratorBase& iter, const char* name, const at::Scalar& value) {
  const auto dtype = iter.common_dtype();
  if (!c10::isIntegralType(dtype, /*includeBool=*/true)) {
    return;
  }
  TORCH_CHECK(
      value.isIntegral(/*includeBool=*/true),
      "For integral input tensors, argument ", name, " must not be a floating point number.");
  if (dtype == at::kByte || dtype == at::kBool) {
    const int64_t number = value.toLong();
    const int64_t highest = dtype == at::kByte ? 255 : 1;
    TORCH_CHECK(
        number >= 0 && number <= highest,
        "For input tensors of dtype ", dtype, ", argument ", name, " must be from 0 to ", highest, ", but got ", number, ".");
  }
}

// A dense meta tensor whose dimensions lie in memory in the order `innermost_first`.
inline at::Tensor empty_in_order(c10::SymIntArrayRef sizes, at::IntArrayRef innermost_first, at::ScalarType dtype) {
  return at::detail::empty_strided_symint_meta(sizes, dense_strides(sizes, innermost_first), dtype);
}

// Orders a result's dimensions in memory as TensorIterator does, which refuses symbolic sizes.
class PointwiseLayout {
 public:
  template <class... Tensors>
  explicit PointwiseLayout(const Tensors&... inputs) {
    for_each_present([&](const at::Tensor& input) { add(input); }, inputs...);
  }

  at::Tensor empty(at::ScalarType dtype, bool contiguous) const {
    return empty_in_order(sizes_, innermost_first(contiguous), dtype);
  }

 private:
  void add(const at::Tensor& input) {
    inputs_.push_back(input);
    sizes_ = at::infer_size_symdimvector(sizes_, input.sym_sizes());
  }

  // An insertion sort that steps over the pairs on which no input has an opinion.
  at::DimVector innermost_first(bool contiguous) const {
    const auto rank = static_cast<int64_t>(sizes_.size());
    at::DimVector order(rank);
    std::generate(order.begin(), order.end(), [dim = rank]() mutable { return --dim; });
    if (contiguous || std::all_of(inputs_.begin(), inputs_.end(), [&](const auto& input) { return is_plain(input); })) {
      return order;
    }
    for (int64_t next = 1; next < rank; ++next) {
      for (int64_t moving = next, earlier = next - 1; earlier >= 0; --earlier) {
        const auto outside = lies_outside(order[earlier], order[moving]);
        if (outside == false) {
          break;
        }
        if (outside == true) {
          std::swap(order[earlier], order[std::exchange(moving, earlier)]);
        }
      }
    }
    return order;
  }

  bool is_plain(const at::Tensor& input) const {
    return TORCH_GUARD_OR_FALSE(c10::sym_equals(input.sym_sizes(), sizes_)) && input.is_contiguous_or_false();
  }

  // The first input that is broadcast along neither dimension, and tells them apart, decides.
  std::optional<bool> lies_outside(int64_t dim, int64_t other) const {
    for (const auto& input : inputs_) {
      const auto stride = stride_along(input, dim);
      const auto other_stride = stride_along(input, other);
      if (TORCH_GUARD_OR_FALSE(stride.sym_eq(0) | other_stride.sym_eq(0))) {
        continue;
      }
      if (TORCH_GUARD_OR_FALSE(stride.sym_lt(other_stride))) {
        return false;
      }
      if (TORCH_GUARD_OR_FALSE(stride.sym_gt(other_stride)) || TORCH_GUARD_OR_FALSE(sizes_[dim].sym_gt(sizes_[other]))) {
        return true;
      }
    }
    return std::nullopt;
  }

  c10::SymInt stride_along(const at::Tensor& input, int64_t dim) const {
    const auto own = dim - (static_cast<int64_t>(sizes_.size()) - input.dim());
    const bool is_broadcast = own < 0 || TORCH_GUARD_OR_FALSE(input.sym_size(own).sym_eq(1) & sizes_[dim].sym_ne(1));
    return is_broadcast ? c10::SymInt(0) : input.sym_stride(own);
  }

  c10::SmallVector<at::Tensor, 4> inputs_;
  c10::SymDimVector sizes_;
};

template <class... Tensors>
at::Tensor pointwise_result(bool integers_become_float, const Tensors&... inputs) {
  const auto dtype = result_dtype(integers_become_float, inputs...);
  return PointwiseLayout(inputs...).empty(dtype, has_contiguous_result(integers_become_float, inputs...));
}

template <class... Tensors>
void check_concrete_sizes(const char* name, const Tensors&... inputs) {
  TORCH_CHECK(
      !any_tensor([](const at::Tensor& t) { return t.unsafeGetTensorImpl()->has_symbolic_sizes_strides(); }, inputs...),
      name, " got symbolic sizes, which its meta function cannot take. ",
      "Add `results` to its functional form, or `dispatch: {Meta: KERNEL}` with a kernel that uses sym_sizes().");
}

} // namespace torchgen_lib
