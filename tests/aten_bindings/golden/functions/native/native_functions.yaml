# The parser would take a 0-d tensor for a Scalar, so the signature with a Tensor is tried first.
- func: blend.Scalar(Tensor self, Scalar other, *, Scalar weight=1) -> Tensor
  variants: function, method

- func: blend.Tensor(Tensor self, Tensor other, *, Scalar weight=1) -> Tensor
  variants: function, method
  dispatch:
    CPU: blend_cpu

- func: blend.out(Tensor self, Tensor other, *, Scalar weight=1, Tensor(a!) out) -> Tensor(a!)
  dispatch:
    CPU: blend_out_cpu

# Python gets no function for this.
- func: blend_backward(Tensor grad, Scalar weight) -> Tensor

- func: halves(Tensor self, int? dim=0, str mode="even") -> (Tensor low, Tensor high)
  python_module: linalg

- func: halves.out(Tensor self, int? dim=0, str mode="even", *, Tensor(a!) low, Tensor(b!) high) -> (Tensor(a!) low, Tensor(b!) high)
  python_module: linalg

- func: steps(SymInt count, *, ScalarType? dtype=long, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  dispatch:
    CompositeExplicitAutograd: steps

- func: steps.out(SymInt count, *, Tensor(a!) out) -> Tensor(a!)
  dispatch:
    CompositeExplicitAutograd: steps_out

- func: new_steps(Tensor self, SymInt[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  variants: method
  dispatch:
    CompositeExplicitAutograd: new_steps

- func: is_flat(Tensor self) -> bool
  variants: method
  manual_cpp_binding: True

- func: _foreach_blend_(Tensor(a!)[] self, Scalar[] others) -> ()
  dispatch:
    CPU: foreach_blend_cpu_

- func: weave(Tensor[] parts, int[2] pattern=1) -> Tensor
  dispatch:
    CPU: weave_cpu

- func: mirror(Tensor(a) self) -> Tensor(a)
  variants: method
  dispatch:
    CPU: mirror_cpu

- func: mirror_copy(Tensor self) -> Tensor
  tags: view_copy
  dispatch:
    CompositeExplicitAutogradNonFunctional: mirror_copy
