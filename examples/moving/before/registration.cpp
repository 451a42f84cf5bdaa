// What the library needs around its kernels when all is written by hand. ../waves.yaml and ../derivatives.yaml replace it.

#include <ATen/autocast_mode.h>
#include <torch/csrc/autograd/custom_function.h>
#include <torch/library.h>

#include "../kernels.h"

TORCH_LIBRARY(waves, m) {
  m.def("block_mean(Tensor signal, int width=2) -> Tensor");
  m.def("block_mean_backward(Tensor grad, SymInt length, int width) -> Tensor");
  m.def("find_peaks(Tensor signal, float height=0.0) -> Tensor");
}

TORCH_LIBRARY_IMPL(waves, CPU, m) {
  m.impl("block_mean", &dsp::block_mean);
  m.impl("block_mean_backward", &dsp::block_mean_backward);
  m.impl("find_peaks", &dsp::find_peaks);
}

namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

template <class Signature>
auto find_operator(const char* name) {
  return c10::Dispatcher::singleton().findSchemaOrThrow(name, "").typed<Signature>();
}

at::Tensor call_block_mean(const at::Tensor& signal, int64_t width) {
  static const auto op = find_operator<at::Tensor(const at::Tensor&, int64_t)>("waves::block_mean");
  return op.call(signal, width);
}

struct BlockMean : torch::autograd::Function<BlockMean> {
  static at::Tensor forward(AutogradContext* ctx, const at::Tensor& signal, int64_t width) {
    ctx->saved_data["length"] = signal.sym_size(0);
    ctx->saved_data["width"] = width;
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    return call_block_mean(signal, width);
  }

  static variable_list backward(AutogradContext* ctx, variable_list grads) {
    static const auto op = find_operator<at::Tensor(at::Tensor, c10::SymInt, int64_t)>("waves::block_mean_backward");
    return {op.call(grads[0], ctx->saved_data["length"].toSymInt(), ctx->saved_data["width"].toInt()), {}};
  }
};

at::Tensor block_mean_autograd(const at::Tensor& signal, int64_t width) {
  return BlockMean::apply(signal, width);
}

at::Tensor block_mean_autocast(const at::Tensor& signal, int64_t width) {
  const c10::impl::ExcludeDispatchKeyGuard no_autocast(c10::DispatchKey::AutocastCPU);
  return call_block_mean(at::autocast::cached_cast(at::kFloat, signal, at::kCPU), width);
}

}  // namespace

TORCH_LIBRARY_IMPL(waves, Autograd, m) {
  m.impl("block_mean", &block_mean_autograd);
}

TORCH_LIBRARY_IMPL(waves, AutocastCPU, m) {
  m.impl("block_mean", &block_mean_autocast);
}
