#include <ATen/ops/rand_like.h>
#include <torch/csrc/autograd/autograd_not_implemented_fallback.h>
#include <torch/library.h>

#include "ops_native.h"

using at::Tensor;

namespace _C::native {

Tensor doubled(const Tensor& x) { return x.mul(2); }

void bump(Tensor& total, const Tensor& step) { total.add_(step); }

void bump_both(at::TensorList totals, const std::optional<Tensor>& extra, const Tensor& step) {
  for (const auto& total : totals) total.add_(step);
  if (extra) extra->add_(step);
}

Tensor shift(const Tensor& self, double by) { return self.add(by); }

Tensor& shift_(Tensor& self, double by) { return self.add_(by); }

std::tuple<Tensor, std::string> describe(
    const Tensor& x,
    at::IntArrayRef size,
    std::string_view mode,
    const at::Scalar& fill,
    std::optional<at::ScalarType> dtype,
    bool flip) {
  return {x.new_full(size, fill, x.options().dtype(dtype)), std::string(mode) + (flip ? "!" : "")};
}

Tensor weigh(const Tensor& x, double lambda) { return x.mul(lambda); }

Tensor crop(const Tensor& x, at::IntArrayRef starts, at::IntArrayRef steps, at::IntArrayRef ends) {
  return x.slice(0, starts[0], ends[0]).mul(steps[1]);
}

Tensor _set_up(const Tensor& x, int64_t factor) { return x.mul(factor); }

Tensor times(const Tensor& x, int64_t factor) { return x.mul(factor); }

Tensor times(const Tensor& x, const Tensor& factor) { return x.mul(factor).neg(); }

Tensor pick(
    const c10::Dict<std::string, Tensor>& table,
    const std::tuple<std::string, double>& choice,
    std::optional<at::TensorList> extras,
    at::Device target) {
  return table.at(std::get<0>(choice)).mul(std::get<1>(choice)).add(int64_t(extras ? extras->size() : 0)).to(target);
}

Tensor fail(const Tensor& x, std::string_view how) {
  if (how == "out_of_range") throw std::out_of_range("far");
  if (how == "invalid_argument") throw std::invalid_argument("wrong");
  if (how == "bad_alloc") throw std::bad_alloc();
  if (how == "number") throw 3;
  TORCH_CHECK_TYPE(how != "type", "a type");
  TORCH_CHECK_NOT_IMPLEMENTED(how != "missing", "missing");
  TORCH_CHECK(how.empty(), "failed");
  return x.clone();
}

static int64_t note_count = 0;

void note(const Tensor& /*x*/) { ++note_count; }

int64_t notes() { return note_count; }

Tensor noise(const Tensor& x) { return at::rand_like(x); }

static Tensor seven_long(const Tensor& x) { return x.new_empty({7}); }

} // namespace _C::native

TORCH_LIBRARY_IMPL(_C, Meta, m) {
  m.impl("by_hand", &_C::native::seven_long);
}

TORCH_LIBRARY_IMPL(_C, Autograd, m) {
  m.impl("by_hand", torch::autograd::autogradNotImplementedFallback());
}
