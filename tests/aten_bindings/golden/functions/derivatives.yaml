- name: blend.Tensor(Tensor self, Tensor other, *, Scalar weight=1) -> Tensor
  self: blend_backward(grad * other, weight).to(self.scalar_type())
  other: grad.sum_to_size_symint(other.sym_sizes())

- name: weave(Tensor[] parts, int[2] pattern=1) -> Tensor
  parts: unweave(grad, parts, pattern)

- name: mirror(Tensor(a) self) -> Tensor(a)
  self: grad.mirror()
