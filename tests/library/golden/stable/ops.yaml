- func: shade(Tensor self, Tensor? light, float gain=1.0) -> Tensor
  dispatch:
    CPU: shade_cpu
    CUDA: shade_cuda
  checks: [self.dim() == 2]
  results: [{like: self}]
  autocast: float32
  vmap: shade_batched

# An existing function, which writes an argument.
- func: decay(Tensor! state, Tensor rates, int steps) -> ()
  dispatch:
    CPU: ::legacy::decay
