# With no `dispatch`, an operator is made of others, and takes its derivative from them.
- func: times(Tensor self, float factor) -> Tensor
- func: times.Tensor(Tensor self, Tensor factor) -> Tensor

# One kernel for every device, with formulas of its own.
- func: affine(Tensor self, Tensor weight, Tensor? bias=None, str lambda="none") -> Tensor
  dispatch:
    CompositeExplicitAutograd: affine

# Is called only for its effect.
- func: log(Tensor self) -> ()
  dispatch:
    CPU: log_cpu
