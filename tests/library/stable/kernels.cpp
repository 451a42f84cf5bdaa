#include <torch/csrc/stable/ops.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "legacy.h"
#include "ops_native.h"

namespace stable = torch::stable;
using stable::Tensor;
using torch::headeronly::Layout;
using torch::headeronly::MemoryFormat;
using torch::headeronly::ScalarType;

namespace {

// Returns a contiguous tensor of the input's dtype, whose elements are `function` of the input's.
Tensor mapped(const Tensor& input, auto function) {
  const auto values = stable::clone(stable::contiguous(stable::to(input, ScalarType::Double)));
  auto* data = values.mutable_data_ptr<double>();
  std::transform(data, data + values.numel(), data, function);
  return stable::to(values, input.scalar_type());
}

double& at_index(const Tensor& vector, int64_t index) {
  return vector.mutable_data_ptr<double>()[index * vector.stride(0)];
}

} // namespace

Tensor myops::native::cube_cpu(const Tensor& self, double factor) {
  return mapped(self, [&](double x) { return factor * x * x * x; });
}

Tensor myops::native::product_cpu(const Tensor& a, const Tensor& b) {
  return stable::matmul(a, b);
}

Tensor myops::native::gram_cpu(const Tensor& x) {
  return stable::transpose(composite_gram(x), 0, 1);
}

Tensor myops::native::composite_gram(const Tensor& x) {
  const auto rows = stable::reshape(x, {x.size(0), -1});
  return stable::matmul(rows, stable::transpose(rows, 0, 1));
}

Tensor& myops::native::add_reversed_cpu(Tensor& self, const Tensor& other) {
  for (int64_t i = 0; i < self.numel(); ++i) {
    at_index(self, i) += at_index(other, other.numel() - 1 - i);
  }
  return self;
}

void myops::native::negate_all_cpu(const std::vector<Tensor>& self) {
  for (auto tensor : self) {
    stable::copy_(tensor, mapped(tensor, [](double x) { return -x; }), /*non_blocking=*/false);
  }
}

void legacy::accumulate(Tensor const& x, Tensor& total, std::optional<Tensor> count, int times, const std::string& how) {
  for (int64_t i = 0; i < x.numel(); ++i) {
    at_index(total, i) += (how == "sum" ? times : -times) * at_index(x, i);
  }
  if (count) {
    at_index(*count, 0) += times;
  }
}

std::tuple<Tensor, std::optional<Tensor>> legacy::split_sign(
    Tensor x, float floor, torch::headeronly::IntHeaderOnlyArrayRef repeats, bool) {
  const auto above = mapped(x, [&](double value) { return std::max<double>(value, floor); });
  if (repeats.empty()) {
    return {above, std::nullopt};
  }
  return {above, mapped(x, [&](double value) { return std::min<double>(value, floor) * repeats.back(); })};
}

void myops::native::bump_both_cpu(Tensor& a, Tensor& b) {
  ++at_index(a, 0);
  ++at_index(b, 0);
}

Tensor myops::native::weighted_cpu(const Tensor& x, const std::vector<std::optional<Tensor>>& weights) {
  double factor = 1;
  for (const auto& weight : weights) {
    if (weight) {
      STD_TORCH_CHECK(weight->scalar_type() == x.scalar_type(), "the dtypes differ");
      factor *= at_index(stable::to(*weight, ScalarType::Double), 0);
    }
  }
  return mapped(x, [&](double value) { return value * factor; });
}

std::tuple<std::vector<Tensor>, Tensor, int64_t> myops::native::laid_out_cpu(const Tensor& x, int64_t count, MemoryFormat) {
  const auto copy = stable::contiguous(x);
  return {std::vector<Tensor>(count, copy), copy, 5};
}

std::tuple<Tensor, Tensor, std::vector<Tensor>> myops::native::aliases_cpu(const Tensor& x) {
  auto input = x;
  const auto fresh = stable::clone(x);
  return {x, stable::narrow(input, 0, 1, 1), {stable::select(fresh, 1, 0), stable::select(fresh, 1, 1), fresh}};
}

Tensor myops::native::positives_cpu(const Tensor& x) {
  auto result = stable::new_empty(x, {x.numel()});
  int64_t count = 0;
  for (int64_t i = 0; i < x.numel(); ++i) {
    if (at_index(x, i) > 0) {
      at_index(result, count++) = at_index(x, i);
    }
  }
  return stable::narrow(result, 0, 0, count);
}

Tensor myops::native::first_cpu(const Tensor& x, int64_t count) {
  auto input = x;
  return stable::narrow(input, 0, 0, count);
}

Tensor myops::native::transposes_cpu(Tensor& x) {
  StableIValue stack[] = {stable::detail::from(x)};
  TORCH_ERROR_CODE_CHECK(torch_call_dispatcher("aten::t_", "", stack, TORCH_ABI_VERSION));
  return stable::detail::to<Tensor>(stack[0]);
}

void myops::native::transposes_silently_cpu(Tensor& x) {
  transposes_cpu(x);
}

Tensor myops::native::negated_cpu(const Tensor& x) {
  StableIValue stack[] = {stable::detail::from(stable::clone(x))};
  const char* set_flag = x.scalar_type() == ScalarType::ComplexDouble ? "aten::_conj" : "aten::_neg_view";
  TORCH_ERROR_CODE_CHECK(torch_call_dispatcher(set_flag, "", stack, TORCH_ABI_VERSION));
  return stable::detail::to<Tensor>(stack[0]);
}

Tensor myops::native::as_double_cpu(const Tensor& x) {
  return stable::to(x, ScalarType::Double);
}

Tensor myops::native::noise_cpu(int64_t count, std::optional<stable::Device>) {
  return mapped(stable::full({count}, 0, ScalarType::Float), [](double) { return std::rand(); });
}

void myops::native::announce(int64_t number) {
  std::cout << number << std::endl;
}

std::tuple<int64_t, double, bool, std::string, ScalarType, Layout, MemoryFormat, stable::Device,
           std::optional<std::vector<int64_t>>, std::vector<bool>, std::optional<std::string>>
myops::native::echo(
    int64_t i, double f, bool b, const std::string& s, ScalarType t, Layout l, MemoryFormat m, stable::Device d,
    const std::optional<std::vector<int64_t>>& sizes, const std::vector<bool>& flags, const std::optional<std::string>& name) {
  // Each is changed, so that bits which were misread cannot come back right.
  const auto dtype = t == ScalarType::BFloat16 ? ScalarType::Long : t;
  const auto layout = l == Layout::SparseCsr ? Layout::Sparse : l;
  const auto format = m == MemoryFormat::ChannelsLast ? MemoryFormat::Preserve : m;
  return {i + 1, f * 2, !b, s + "!", dtype, layout, format, {d.type(), d.index() + 1}, sizes, {flags[1], flags[0]}, name};
}

Tensor myops::native::fail_cpu(const Tensor& x, const std::string& how) {
  STD_TORCH_CHECK(how != "check", "the kernel's own message");
  if (how == "parallel_for") {
    stable::parallel_for(0, 4, 1, [](int64_t, int64_t) { STD_TORCH_CHECK(false, "a message from the loop"); });
  }
  if (how == "scalar") {
    StableIValue stack[] = {stable::detail::from(x), stable::detail::from(2.0)};
    TORCH_ERROR_CODE_CHECK(torch_call_dispatcher("aten::mul", "Scalar", stack, TORCH_ABI_VERSION));
    return stable::detail::to<Tensor>(stack[0]);
  }
  return stable::reshape(x, {7});
}
