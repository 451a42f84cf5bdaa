- func: add_scaled(Tensor x, Tensor y, float factor) -> Tensor
  dispatch:
    CUDA: add_scaled_cuda
  checks: [x.shape == y.shape, x.is_contiguous() and y.is_contiguous()]
  results: [{like: x}]
