- func: cube(Tensor self) -> Tensor
  ufunc_inner_loop: cube (Floating)

- func: total(Tensor self) -> Tensor
  dispatch:
    CPU: total_cpu
