#pragma once
// The tangents of `auto_linear`.
//
// A `part` is a call of the operator in which some inputs vary and the others keep their values. It takes a function,
// `value(primal, tangent)`, which gives each varying input. If the operator is linear in those, apart from a constant
// such as a bias, their share of the tangent is part(tangent) - part(zeros).

#include <ATen/Functions.h>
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

template <class Part>
[[gnu::cold]] auto linear_share(Part&& part) {
  const auto at_tangent = evaluate(part, [](const at::Tensor&, const at::Tensor& tangent) { return tangent; });
  const auto at_zero = evaluate(part, [](const at::Tensor& primal, const auto&) { return at::zeros_like(primal); });
  return combine_tensors(at_tangent, at_zero, [](const at::Tensor& value, const at::Tensor& constant) {
    // Subtracting an infinite constant, such as a mask's, would give NaN.
    return at::where(constant.isfinite(), value - constant, at::where(value == constant, 0, value));
  });
}

template <class First, class... Others>
[[gnu::cold]] auto linear_tangent(First&& first, Others&&... others) {
  auto sum = linear_share(first);
  const auto add = [](const at::Tensor& earlier, const at::Tensor& share) { return earlier + share; };
  ((sum = combine_tensors(sum, linear_share(others), add)), ...);
  return sum;
}

// Raises unless a step along the tangent changes the result by the part's share. Returns what `check_zero` does.
template <class Part>
variable_list check_linear(const char* operator_name, Part&& part) {
  const auto shares = as_list(linear_share(part));
  at::Tensor largest_input;
  const auto largest = [](const at::Tensor& tensor) {
    return at::constant_pad_nd(tensor.detach().abs().nan_to_num(0, 0, 0).flatten(), {0, 1}).max();
  };
  const auto before = as_list(evaluate(part, [&](const at::Tensor& primal, const at::Tensor& tangent) {
    const auto size = largest(primal) + largest(tangent);
    largest_input = largest_input.defined() ? largest_input + size : size;
    return primal;
  }));
  const auto after = as_list(evaluate(part, [](const at::Tensor& primal, const at::Tensor& tangent) {
    return primal + tangent;
  }));
  const auto message = c10::str(
      "auto_linear cannot give the tangent of ", operator_name, ", which is not linear in each of its inputs. ",
      "Write a formula for the tangent in the library's derivatives file.");
  variable_list checks;
  for (std::size_t i = 0; i < shares.size() && largest_input.defined(); ++i) {
    if (is_differentiable(shares[i])) {
      // Far above rounding errors, even those of a sum that cancels.
      const auto dtype = c10::toRealValueType(shares[i].scalar_type());
      const double tolerance = dtype == at::kDouble ? 1e-6 : dtype == at::kFloat ? 2e-3 : 0.1;
      const auto bound = tolerance * (largest(before[i]) + largest(after[i]) + largest(shares[i]) + largest_input);
      checks.push_back(late_errors::check_zero((after[i] - before[i] - shares[i]).abs() > bound, message));
    }
  }
  return checks;
}

// For an operator whose gradients do not prove that it is linear.
template <class... Parts>
auto checked_linear_tangent(const char* operator_name, Parts&&... parts) {
  const std::vector<variable_list> checks{check_linear(operator_name, parts)...};
  return map_tensors(linear_tangent(parts...), [&](at::Tensor tangent) {
    for_each_present([&](const at::Tensor& checked) { tangent = tangent + checked; }, checks);
    return tangent;
  });
}

} // namespace torchgen_lib::autograd
