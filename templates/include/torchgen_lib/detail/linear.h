#pragma once
// The tangents of `auto_linear`.
//
// A `part` is a call of the operator in which some inputs vary and the others keep their values. It takes a function,
// `value(primal, tangent)`, which gives each varying input. If the operator is linear in those, apart from a constant
// such as a bias, their share of the tangent is part(tangent) - part(zeros). A step along the tangent then changes the
// result by as much, which each call checks.

#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/where.h>
#include <torchgen_lib/detail/forward.h>
#include <torchgen_lib/detail/late_errors.h>

namespace torchgen_lib::autograd {

template <class Tensors>
variable_list as_list(const Tensors& tensors) {
  variable_list list;
  for_each_tensor(tensors, [&](const at::Tensor& tensor) { list.push_back(tensor); });
  return list;
}

// `combine` of each pair of tensors. Where the first is absent or holds integers, it stays as it is.
template <class Tensors, class Combine>
[[gnu::cold]] auto combine_tensors(const Tensors& firsts, const Tensors& seconds, Combine&& combine) {
  variable_list others;
  for_each_present([&](const at::Tensor& second) { others.push_back(second); }, seconds);
  std::size_t next = 0;
  return map_tensors(firsts, [&](const at::Tensor& first) {
    const auto& second = others.at(next++);
    return is_differentiable(first) ? combine(first, second) : first;
  });
}

// The part's result where each varying input is `point(primal, tangent)`.
template <class Part, class Point>
auto evaluate(Part&& part, Point&& point) {
  return part([&](const auto& primal, const auto& tangent) { return combine_tensors(primal, tangent, point); });
}

// Computes in float32 at least, since the factor may not fit a smaller type.
inline at::Tensor scaled(const at::Tensor& tensor, const at::Tensor& factor) {
  return (tensor.to(c10::promoteTypes(tensor.scalar_type(), at::kFloat)) * factor).to(tensor.scalar_type());
}

// Subtracting an infinite constant, such as a mask's, would give NaN.
inline at::Tensor difference(const at::Tensor& value, const at::Tensor& constant) {
  return at::where(constant.isfinite(), value - constant, at::where(value == constant, 0, value));
}

// The largest finite magnitude, as a float32 scalar on the device of `like`.
template <class... Tensors>
[[gnu::cold]] at::Tensor largest(const at::Tensor& like, const Tensors&... tensors) {
  auto found = at::zeros({}, at::TensorOptions(at::kFloat).device(like.device()));
  const auto add = [&](const at::Tensor& tensor) {
    if (is_differentiable(tensor)) {
      // The padding gives an empty tensor a maximum.
      const auto magnitudes = at::constant_pad_nd(tensor.detach().abs().nan_to_num(0, 0, 0).flatten(), {0, 1});
      found = found.maximum(magnitudes.max().to(found.options()));
    }
  };
  for_each_present(add, tensors...);
  return found;
}

// How far a linear operator's rounding errors are assumed to stay below its results, and below its inputs. A kernel may
// compute in a smaller type than it returns, as with TF32.
inline std::pair<double, double> tolerances(at::ScalarType dtype) {
  switch (c10::toRealValueType(dtype)) {
    case at::kDouble:
      return {1e-5, 1e-14};
    case at::kFloat:
      return {0.02, 1e-6};
    default:
      return {0.04, 0.01};
  }
}

template <class Part>
[[gnu::cold]] auto linear_share(const char* operator_name, Part&& part) {
  variable_list primals, tangents;
  const auto at_zero = evaluate(part, [&](const at::Tensor& primal, const at::Tensor& tangent) {
    primals.push_back(primal);
    tangents.push_back(tangent);
    return at::zeros_like(primal);
  });
  if (primals.empty()) {
    return map_tensors(at_zero, [](const at::Tensor& result) { return at::zeros_like(result); });
  }
  const auto input_size = largest(primals[0], primals);
  const auto tangent_size = largest(primals[0], tangents);

  // A small tangent would be lost beside a large constant, and would hide a curve. So it is scaled up to their size, by
  // a power of two, which changes no digit.
  const auto ratio = largest(primals[0], at_zero).maximum(input_size) / tangent_size;
  const auto scale = ratio.nan_to_num(1, 1).clamp(1, 0x1p100).log2().floor().exp2();
  const auto at_tangent = as_list(evaluate(part, [](const auto&, const at::Tensor& tangent) { return tangent; }));
  const auto at_step = evaluate(part, [&](const auto&, const at::Tensor& tangent) { return scaled(tangent, scale); });
  const auto before = as_list(evaluate(part, [](const at::Tensor& primal, const auto&) { return primal.detach(); }));
  const auto after = as_list(evaluate(part, [&](const at::Tensor& primal, const at::Tensor& tangent) {
    return (primal + scaled(tangent, scale)).detach();
  }));

  const auto message = c10::str(
      "auto_linear cannot give the tangent of ", operator_name, ", which is not linear in each of its inputs. ",
      "Write a formula for the tangent in the library's derivatives file.");
  std::size_t index = 0;
  return combine_tensors(at_step, at_zero, [&](const at::Tensor& value, const at::Tensor& constant) {
    const auto change = difference(value, constant);
    while (!is_differentiable(before.at(index))) {
      ++index;
    }
    const auto [of_results, of_inputs] = tolerances(change.scalar_type());
    const auto result_size = largest(change, before[index], after[index], value, constant);
    const auto bound = of_results * result_size + of_inputs * input_size;
    const auto error = (after[index] - before[index] - change).abs().nan_to_num(0, 0, 0);
    // The scaled step can overflow, so it serves only where it is needed.
    const auto is_better = (constant != 0).logical_and(change.isfinite());
    const auto unscaled = difference(at_tangent[index++], constant);
    const auto share = at::where(is_better, scaled(change, scale.reciprocal()), unscaled);
    return share + late_errors::check_zero(error > bound, message);
  });
}

template <class First, class... Others>
[[gnu::cold]] auto linear_tangent(const char* operator_name, First&& first, Others&&... others) {
  auto sum = linear_share(operator_name, first);
  [[maybe_unused]] const auto add = [](const at::Tensor& earlier, const at::Tensor& share) { return earlier + share; };
  ((sum = combine_tensors(sum, linear_share(operator_name, others), add)), ...);
  return sum;
}

} // namespace torchgen_lib::autograd
