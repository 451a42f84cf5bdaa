# Stands for ATen's operators.

- func: mix(Tensor self, Tensor other, Scalar weight=1) -> Tensor
  structured_delegate: mix.out
- func: mix_(Tensor(a!) self, Tensor other, Scalar weight=1) -> Tensor(a!)
  structured_delegate: mix.out
- func: mix.out(Tensor self, Tensor other, Scalar weight=1, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  dispatch:
    CPU: mix_out

- func: peak(Tensor self, Tensor? mask, int[] dims, float? floor, str mode) -> (Tensor, Tensor)
  dispatch:
    CPU: peak

- func: join(Tensor[] tensors, SymInt[] size) -> Tensor
  dispatch:
    CPU: join

- func: window(Tensor(a) self, SymInt size) -> Tensor(a)
  dispatch:
    CompositeExplicitAutograd: window
- func: window_copy(Tensor self, SymInt size) -> Tensor
  dispatch:
    CompositeExplicitAutogradNonFunctional: window_copy_symint
  tags: view_copy

- func: ramp.out(Scalar end, *, Tensor(a!) out) -> Tensor(a!)
  dispatch:
    CPU: ramp_out

- func: tally(Tensor self) -> Tensor
  dispatch:
    CPU: tally

- func: smooth(Tensor self) -> Tensor
