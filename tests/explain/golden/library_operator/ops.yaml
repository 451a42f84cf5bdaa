- func: mirror(Tensor self, int dim) -> Tensor
  dispatch:
    CPU: mirror_cpu
    CUDA: mirror_cuda
  autogen: mirror.out
