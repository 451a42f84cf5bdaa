- func: leaky(Tensor self, float slope=0.1) -> Tensor
  dispatch:
    CPU: leaky_cpu
  results:
    - like: self
