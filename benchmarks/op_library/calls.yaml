- func: twice(Tensor self) -> Tensor
  dispatch:
    CPU: twice_cpu
  tags: pointwise

- func: negate(Tensor(a!) x) -> ()
  dispatch:
    CPU: negate_cpu

- func: scale(Tensor self, float factor, int count) -> Tensor
  dispatch:
    CPU: ::existing::scale

- func: accumulate(Tensor(a!) total, Tensor x) -> ()
  dispatch:
    CPU: ::existing::accumulate

- func: precise(Tensor self) -> Tensor
  dispatch:
    CPU: twice_cpu
  autocast: float32
