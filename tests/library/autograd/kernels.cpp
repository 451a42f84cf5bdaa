#include <ATen/TensorOperators.h>
#include <ATen/ops/ones_like.h>
#include <ATen/ops/zeros_like.h>
#include <torch/csrc/autograd/custom_function.h>
#include <torch/library.h>
#include <torchgen_lib/detail/plain_formulas.h>

#include <numeric>

#include "ops_native.h"
#include "own.h"

using at::Tensor;

namespace {

struct SumWithGradientOfSeven : torch::autograd::Function<SumWithGradientOfSeven> {
  static Tensor forward(torch::autograd::AutogradContext* context, const Tensor& x) {
    context->save_for_backward({x});
    return x.sum();
  }

  static std::vector<Tensor> backward(torch::autograd::AutogradContext* context, std::vector<Tensor> grads) {
    return {grads[0].expand_as(context->get_saved_variables()[0]) * 7};
  }
};

} // namespace

Tensor own::sum_with_gradient_of_seven(const Tensor& x) {
  return SumWithGradientOfSeven::apply(x);
}

Tensor own::weighed(
    const Tensor& x, const Tensor& gain, double factor, const at::Scalar& shift, at::IntArrayRef terms,
    at::ArrayRef<std::string_view> signs, c10::SymInt copies, const c10::List<bool>& keep,
    const std::tuple<int64_t, double>& pair, std::optional<at::ScalarType> dtype) {
  double weight = factor * std::accumulate(terms.begin(), terms.end(), 0.0) * (std::get<0>(pair) + std::get<1>(pair));
  for (std::size_t i = 0; i < signs.size(); ++i) {
    weight *= signs[i] == "a minus sign, too long for a small string" && keep[i] ? -1 : 1;
  }
  const auto result = (gain.defined() ? x * gain : x) * weight * shift * at::Scalar(copies);
  return result.to(dtype.value_or(x.scalar_type())).to(x.scalar_type());
}

Tensor own::product(const Tensor& like, Factors factors, std::size_t skipped) {
  auto result = at::ones_like(like) * (factors ? 1 : 5);
  for (std::size_t i = 0; factors && i < factors->size(); ++i) {
    result = i == skipped ? result : result * (*factors)[i];
  }
  return result;
}

Tensor own::product_tangent(const Tensor& like, Factors factors, Factors tangents) {
  auto result = at::zeros_like(like);
  for (std::size_t i = 0; factors && i < factors->size(); ++i) {
    result = result + (*tangents)[i] * product(like, factors, i);
  }
  return result;
}

std::vector<Tensor> own::factor_gradients(const Tensor& grad, Factors factors) {
  std::vector<Tensor> gradients;
  for (std::size_t i = 0; i < factors->size(); ++i) {
    gradients.push_back(grad * product(grad, factors, i));
  }
  return gradients;
}

namespace myops::native {

Tensor weigh(
    const Tensor& x, const std::optional<Tensor>& gain, double factor, const at::Scalar& shift, at::IntArrayRef terms,
    at::ArrayRef<std::string_view> signs, int64_t copies, const c10::List<bool>& keep,
    const std::tuple<int64_t, double>& pair, std::optional<at::ScalarType> dtype) {
  return own::weighed(x, gain.value_or(Tensor()), factor, shift, terms, signs, copies, keep, pair, dtype);
}

Tensor total(const Tensor& x) {
  return x.sum();
}

Tensor jitter(const Tensor& x, std::optional<at::Generator> generator) {
  return x * (generator.has_value() ? 3 : 2);
}

Tensor blend(const Tensor& x, own::Factors factors, const c10::Dict<std::string, Tensor>& offsets) {
  auto result = x * own::product(x, factors);
  for (const auto& offset : offsets) {
    result = result + offset.value();
  }
  return result;
}

std::tuple<c10::Dict<std::string, Tensor>, int64_t, Tensor, Tensor> regroup(
    const Tensor& x, const std::vector<std::vector<Tensor>>& groups) {
  c10::Dict<std::string, Tensor> sums;
  sums.insert("sum", x + groups[0][0]);
  return {sums, 1, x.to(at::kLong), Tensor()};
}

Tensor multiply_all(own::Factors factors) {
  return own::product(factors->front(), factors);
}

std::tuple<Tensor, Tensor> waves(const Tensor& x, bool, int64_t) {
  return {x.sin(), x.cos()};
}

Tensor scale_backward(const Tensor& grad, const Tensor& result, const Tensor& name, const Tensor& name_t, double factor) {
  return grad * result * name * factor + name_t;
}

void raise_to(const Tensor& x, Tensor& target, bool) {
  target.copy_(x.exp());
}

std::tuple<Tensor, Tensor> attend(const Tensor& q, const std::optional<Tensor>& out) {
  return {out ? out->copy_(q.exp()) : q.exp(), q * 3};
}

std::tuple<Tensor, Tensor> step(const Tensor& x, own::Factors states, const std::optional<Tensor>& moment, Tensor& count) {
  for (const auto& state : states.value_or(at::TensorList())) {
    state.add_(x);
  }
  if (moment) {
    moment->add_(x);
  }
  return {x * 2, count.add_(1)};
}

Tensor tail(const Tensor& x, int64_t start) {
  return start == 0 ? x : x.slice(0, start);
}

std::vector<Tensor> pieces(int64_t count, const Tensor& x) {
  return x.chunk(count);
}

Tensor own_inside(const Tensor& x) {
  return own::sum_with_gradient_of_seven(x);
}

} // namespace myops::native

// Gives the result of each operator of plain_formulas.h, and after it that of ATen's.
static std::vector<Tensor> both_operators(const Tensor& x, const Tensor& y, const at::Scalar& number) {
  namespace ours = torchgen_lib::formulas;
#define OF(SYMBOL, a, b) ours::operator SYMBOL(a, b), at::operator SYMBOL(a, b)
#define ALL(SYMBOL) OF(SYMBOL, x, y), OF(SYMBOL, x, number), OF(SYMBOL, number, x)
  using namespace ours; // With both in scope, the last two must not be ambiguous.
  if (x.is_floating_point()) {
    return {ALL(+), ALL(-), ALL(*), ALL(/), ALL(%), x * y, y * x};
  }
  return {ALL(==), ALL(!=), ALL(<), ALL(<=), ALL(>), ALL(>=), ALL(&), ALL(|), ALL(^), x == 2, 2 == x};
}

TORCH_LIBRARY(plain_formulas, m) {
  m.def("both_operators", both_operators);
}
