# Stands for ATen's operators.

- func: mix.out(Tensor self, Tensor other, *, Scalar weight=1, Tensor(a!) out) -> Tensor(a!)
  dispatch:
    CPU: mix_out
- func: twist.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
  dispatch:
    CPU: twist_out
- func: tally.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
  dispatch:
    CPU: tally_out
