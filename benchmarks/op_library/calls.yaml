- func: twice(Tensor self) -> Tensor
  dispatch:
    CPU: twice_cpu
  tags: pointwise

- func: negate(Tensor(a!) x) -> ()
  dispatch:
    CPU: negate_cpu
