# Each input is saved only if the other's gradient is wanted.
- name: mix(Tensor self, Tensor other, Scalar weight=1) -> Tensor
  self: grad * other * weight
  other: grad * self * weight
  result: (self_t * other_p + self_p * other_t) * weight

# Saves the result.
- name: grow_(Tensor(a!) self) -> Tensor(a!)
  self: grad * result
  result: self_t.mul_(result)

# Saves the sizes of `self`, and not the tensor. Only the first result has a gradient.
- name: peak(Tensor self, int dim, str mode, int[]? steps=None) -> (Tensor values, Tensor indices)
  self: peak_backward(grad, indices, self.sym_sizes(), self.sym_size(-1), dim, mode, steps)
  values: self_t.gather(dim, indices)
  output_differentiability: [True, False]

# One call gives several gradients. There is no forward formula.
- name: project(Tensor input, Tensor weight, Tensor? bias, Tensor mask) -> Tensor
  input, weight, bias: project_backward(grad, input, weight, bias->sym_sizes(), mask, grad_input_mask)
  mask: non_differentiable

# A formula for each dispatch key. `wrap_opt_if` saves a tensor only where its condition holds.
- name: gate(Tensor self, Tensor other) -> Tensor
  dispatch:
    Default:
      self, other: gate_backward(grad, wrap_opt_if(self, grad_input_mask[1]), other, grad_input_mask)
    AutogradCUDA:
      self: gate_backward_cuda(grad, retain_variables)
      other: zeros_like(other)

# A list of tensors.
- name: join(Tensor[] tensors, SymInt[] sizes) -> Tensor
  tensors: join_backward(grad, tensors, sizes)
  result: join_jvp(tensors, sizes)
