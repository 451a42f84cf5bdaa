# Stands for ATen's operators.

- func: mix.out(Tensor self, Tensor other, *, Scalar weight=1, Tensor(a!) out) -> Tensor(a!)
  dispatch:
    CPU: mix_out
