# Stands for ATen's operators.

- func: mix(Tensor self, Tensor? other, *, Scalar weight=1, int? steps=None) -> Tensor
  structured_delegate: mix.out
- func: mix.out(Tensor self, Tensor? other, *, Scalar weight=1, int? steps=None, Tensor(a!) out) -> Tensor(a!)
  structured: True
  dispatch:
    CPU: mix_out
