# Stands for ATen's operators.

- func: twist(Tensor self) -> Tensor
  structured_delegate: twist.out
- func: twist_(Tensor(a!) self) -> Tensor(a!)
  structured_delegate: twist.out
- func: twist.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  dispatch:
    CPU: twist_out
