// One batch rule for each form of the generated plumbing. Each notes the batch dimensions that it was given.
// The rules are only as general as vmap_test.py needs: all tensors of a call have the same rank in a sample.

#include <ATen/VmapGeneratedPlumbing.h>
#include <torch/library.h>

#include <string>
#include <utility>
#include <vector>

namespace {

using at::Tensor;
using Dim = std::optional<int64_t>;
using OptionalTensor = std::optional<Tensor>;

std::vector<std::string> calls;

void note(std::string call, std::initializer_list<Dim> dims) {
  for (const Dim& dim : dims) {
    call += dim ? " " + std::to_string(*dim) : " -";
  }
  calls.push_back(std::move(call));
}

Tensor batch_first(const Tensor& tensor, Dim dim) {
  return dim ? tensor.movedim(*dim, 0) : tensor;
}

OptionalTensor batch_first(const OptionalTensor& tensor, Dim dim) {
  return tensor ? batch_first(*tensor, dim) : tensor;
}

std::tuple<Tensor, Dim> clamp_rule(
    const Tensor& self, Dim self_dim, const OptionalTensor& min, Dim min_dim, const OptionalTensor& max, Dim max_dim) {
  note("clamp", {self_dim, min_dim, max_dim});
  return {batch_first(self, self_dim).clamp(batch_first(min, min_dim), batch_first(max, max_dim)), 0};
}

void mul_inplace_rule(Tensor& self, Dim self_dim, const Tensor& other, Dim other_dim) {
  note("mul_", {self_dim, other_dim});
  batch_first(self, self_dim).mul_(batch_first(other, other_dim));
}

void assert_rule(const Tensor& self, Dim self_dim) {
  note("_assert_async", {self_dim});
  at::_ops::_assert_async::call(self.all());
}

std::tuple<std::vector<Tensor>, Dim> unbind_rule(const Tensor& self, Dim self_dim, int64_t dim) {
  note("unbind", {self_dim});
  return {batch_first(self, self_dim).unbind(dim + 1), 0};
}

// The two results have their batches in different places, so that each must be paired with its own.
std::tuple<Tensor, Dim, Tensor, Dim> frexp_rule(const Tensor& self, Dim self_dim) {
  note("frexp", {self_dim});
  const auto [mantissa, exponent] = batch_first(self, self_dim).frexp();
  return {mantissa, 0, exponent.movedim(0, 1), 1};
}

// A list arrives still wrapped.
std::tuple<Tensor, Dim> stack_rule(at::TensorList tensors, int64_t dim) {
  const int64_t level = at::functorch::maybeCurrentDynamicLayer()->layerId();
  std::vector<Tensor> values;
  for (const Tensor& tensor : tensors) {
    const auto [value, value_dim] = at::functorch::unwrapTensorAtLevel(tensor, level);
    note("stack", {value_dim});
    values.push_back(batch_first(value, value_dim));
  }
  return {at::_ops::stack::call(values, dim + 1), 0};
}

} // namespace

#define PLUMBED(name, rule) at::functorch::name##_generated_plumbing<decltype(&rule), &rule>

TORCH_LIBRARY_IMPL(aten, FuncTorchBatched, m) {
  m.impl("clamp.Tensor", PLUMBED(clamp_Tensor, clamp_rule));
  m.impl("mul_.Tensor", PLUMBED(mul__Tensor, mul_inplace_rule));
  m.impl("_assert_async", PLUMBED(_assert_async, assert_rule));
  m.impl("unbind.int", PLUMBED(unbind_int, unbind_rule));
  m.impl("frexp.Tensor", PLUMBED(frexp_Tensor, frexp_rule));
  m.impl("stack", PLUMBED(stack, stack_rule));
}

TORCH_LIBRARY(batch_rules, m) {
  m.def("take_calls", [] { return std::exchange(calls, {}); });
}
