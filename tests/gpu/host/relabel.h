#pragma once
// Gives Python the operator `host::relabel`.

#include <torch/library.h>

#include "cuda_on_host.h"

TORCH_LIBRARY(host, m) {
  m.def("relabel(Tensor tensor, bool to_cuda) -> Tensor", [](const at::Tensor& tensor, bool to_cuda) {
    return relabelled(tensor, to_cuda ? at::Device(at::kCUDA, 0) : at::Device(at::kCPU));
  });
}
