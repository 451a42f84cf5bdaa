- func: twist(Tensor self) -> Tensor
  variants: function, method
  structured_delegate: twist.out
- func: twist.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  dispatch:
    CPU: twist_cpu

- func: tally(Tensor self, SymInt bins=10) -> Tensor
  dispatch:
    CPU: tally_cpu
