#include <ATen/TensorOperators.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>

#include "ops_native.h"

using at::Tensor;
using OptionalTensor = std::optional<Tensor>;

namespace myops::meta {
TORCH_META_FUNC(row_sum)(const Tensor& self, bool lie) {
  set_output_contiguous(0, self.sizes().slice(lie ? 1 : 0, self.dim() - 1), self.options());
}
} // namespace myops::meta

namespace myops::native {

TORCH_IMPL_FUNC(row_sum)(const Tensor& self, bool lie, const Tensor& out) {
  out.copy_(self.sum(lie ? 0 : -1));
}

std::tuple<Tensor, Tensor> tile_rows(const Tensor& a, const Tensor& b, int64_t copies) {
  return {a.outer(b).repeat({copies, 1}), b > 0};
}

Tensor halve(const Tensor& self, std::optional<at::ScalarType> dtype) {
  return self.narrow(-1, 0, self.size(-1) / 2).to(dtype.value_or(self.scalar_type()));
}

Tensor steps(int64_t n, at::Device device) {
  return at::arange(n, at::TensorOptions(device).dtype(at::kInt));
}

std::vector<Tensor> evaluate(
    const Tensor&, at::TensorList, const OptionalTensor&, const c10::List<OptionalTensor>&, int64_t, int64_t,
    at::IntArrayRef, double, std::optional<bool>, std::string_view, at::ScalarType, int64_t, at::OptionalIntArrayRef) {
  return {};
}

std::tuple<Tensor, Tensor, Tensor> positives(const Tensor& x) {
  const auto places = (x > 0).nonzero().flatten();
  const auto values = x.index_select(0, places);
  const auto longer = at::cat({values, x.new_ones({1})});
  return {places, values.outer(longer), at::cat({values, longer})};
}

Tensor take_some(const Tensor& x, std::optional<int64_t>) {
  return x.narrow(0, 0, (x > 0).sum().item<int64_t>()).clone();
}

std::tuple<c10::SymInt, c10::SymInt, Tensor> count(const Tensor& x, int64_t excess) {
  const auto n = (x > 0).sum().item<int64_t>();
  return {n + std::max<int64_t>(excess, 0), x.numel() + std::min<int64_t>(excess, 0), x.new_ones({n})};
}

std::tuple<int64_t, bool> rank(const Tensor& x, int64_t excess) {
  return {x.dim() + std::max<int64_t>(excess, 0), (x.dim() == 0) != (excess < 0)};
}

Tensor twice(const Tensor& x, std::string_view how) {
  if (x.is_quantized()) {
    return x.dequantize() * 2;
  }
  const auto y = x * 2;
  if (how == "contiguous") {
    return y.contiguous();
  }
  if (how == "transposed") {
    return y.transpose(0, -1).contiguous().transpose(0, -1);
  }
  if (how == "offset") {
    return at::cat({x, y}).contiguous().narrow(0, x.size(0), x.size(0));
  }
  if (how == "negated") {
    return (-y).contiguous()._neg_view();
  }
  if (how == "shorter") {
    return y.narrow(0, 1, y.size(0) - 1).contiguous();
  }
  if (how == "flat") {
    return y.flatten();
  }
  if (how == "double") {
    return y.to(at::kDouble);
  }
  if (how == "meta") {
    return y.to(at::kMeta);
  }
  if (how == "sparse") {
    return y.to_sparse();
  }
  return how == "none" ? Tensor() : y;
}

Tensor twice_in_format(const Tensor& x, std::string_view how, at::MemoryFormat) {
  return twice(x, how);
}

Tensor twice_with_gap(const Tensor& x, std::string_view how, int64_t) {
  return twice(x, how);
}

Tensor spread(const Tensor& x) {
  return x.repeat({1, 5});
}

std::tuple<std::vector<Tensor>, OptionalTensor, std::vector<OptionalTensor>, Tensor> pieces(
    at::TensorList parts, const OptionalTensor& bias, bool total, int64_t excess) {
  std::vector<Tensor> doubled;
  std::vector<OptionalTensor> sparse;
  for (int64_t i = 0; i < std::ssize(parts); ++i) {
    doubled.push_back(parts[i] * 2);
    sparse.push_back(i % 2 == 0 || excess == 2 ? OptionalTensor(parts[0].new_ones({i})) : std::nullopt);
  }
  if (total != (std::abs(excess) == 1)) {
    doubled.push_back(parts[0].sum());
  }
  const auto shifted = bias && excess != 3 ? OptionalTensor(*bias + 1) : std::nullopt;
  return {doubled, shifted, sparse, total ? Tensor() : parts[0].new_ones({1})};
}

std::tuple<Tensor, Tensor> attend(const Tensor& q, const OptionalTensor& out) {
  return {out ? out->copy_(q * 2) : q * 2, q.sum(-1)};
}

Tensor& fill_pairs(const Tensor& x, Tensor& out) {
  out.resize_({x.size(0), x.dim() + 1}).fill_(1);
  return out;
}

Tensor drain(Tensor& queue) {
  const auto taken = queue.masked_select(queue > 0);
  queue.zero_();
  return taken;
}

Tensor reshape_to(Tensor& x, at::IntArrayRef sizes, at::IntArrayRef strides) {
  return x.as_strided_(sizes, strides).clone();
}

Tensor sum_of_alike(const Tensor& self, const Tensor& other) {
  TORCH_CHECK(self.dtype() == other.dtype() || self.scalar_type() == at::kDouble, "the dtypes differ");
  return self + other;
}

std::vector<Tensor> copies(
    const Tensor& x, const OptionalTensor& y, at::TensorList xs, const c10::List<OptionalTensor>& ys,
    std::optional<at::TensorList> zs, const c10::Dict<std::string, Tensor>& named, const Tensor& kept) {
  return {x, y.value_or(x), xs[0], ys.get(1).value(), zs ? zs->front() : x, named.at("a"), kept};
}

std::tuple<Tensor, Tensor> peak(const Tensor& x) {
  TORCH_CHECK(x.element_size() >= 4, "too coarse");
  return {x.max(), x.argmax()};
}

Tensor accumulate(Tensor& total, const Tensor& x) {
  total.add_(x);
  return x.clone();
}

} // namespace myops::native
