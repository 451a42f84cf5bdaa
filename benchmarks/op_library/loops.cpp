// `loops::run(name, x, count)` makes `count` calls from C++, where no Python hides a difference.
#include <ATen/ops/zeros.h>
#include <torch/library.h>

#include <map>

#include "by_hand.h"
#include "calls_native.h"
#include "swiglu.h"

namespace {

using at::Tensor;

Tensor& zero() {
  static Tensor tensor = at::zeros({1});
  return tensor;
}

const std::map<std::string, void (*)(Tensor&)> kCalls = {
    {"body twice", [](Tensor& x) { myops::native::twice_cpu(x); }},
    {"body negate", [](Tensor& x) { myops::native::negate_cpu(x); }},
    {"generated twice", [](Tensor& x) { myops::twice(x); }},
    {"generated negate", [](Tensor& x) { myops::negate(x); }},
    {"generated scale", [](Tensor& x) { myops::scale(x, 2.0, 1); }},
    {"generated accumulate", [](Tensor& x) { myops::accumulate(x, zero()); }},
    {"generated precise", [](Tensor& x) { myops::precise(x); }},
    {"generated swiglu", [](Tensor& x) { myops::swiglu(x, x); }},
    {"by_hand twice", [](Tensor& x) { by_hand::twice(x); }},
    {"by_hand negate", [](Tensor& x) { by_hand::negate(x); }},
    {"by_hand scale", [](Tensor& x) { by_hand::scale(x, 2.0, 1); }},
    {"by_hand accumulate", [](Tensor& x) { by_hand::accumulate(x, zero()); }},
    {"by_hand precise", [](Tensor& x) { by_hand::precise(x); }},
    {"by_hand swiglu", [](Tensor& x) { by_hand::swiglu(x, x); }},
};

// Registered for every key at once, so the calls begin with no key excluded.
void run(const std::string& name, Tensor x, int64_t count) {
  const auto call = kCalls.at(name);
  while (count-- > 0) call(x);
}

}  // namespace

TORCH_LIBRARY(loops, m) {
  m.def("run", run);
}
