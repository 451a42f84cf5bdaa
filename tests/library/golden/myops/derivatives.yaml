- name: softclip
  self: grad * (1 - (result / limit).square())
  result: auto_element_wise

# One formula gives both gradients, and is told which are wanted.
- name: mix
  self, other: 'std::make_tuple(grad * (1 - weight), grad_input_mask[1] ? grad * weight : at::Tensor())'
  result: self_t * (1 - weight) + other_t * weight

- name: mirror
  self: myops::mirror(grad, dim)
  result: auto_linear

# A formula for each dispatch key.
- name: shade
  dispatch:
    Default:
      self: grad * light
      light: grad * self
      mask: non_differentiable
    AutogradCUDA:
      self: myops::shade(grad, light, mask)
      mask: non_differentiable

# Saves the sizes of `self`, and not the tensor.
- name: peak
  self: grad.new_zeros_symint(self.sym_sizes()).scatter(dims[0], indices, grad)
  output_differentiability: [True, False, False]

# Reads the gradient of only one result.
- name: polar
  self: grad * angle.cos()
  radius: auto_element_wise

- name: halves
  self: grads[0] * result[0] + grads[1]
  result: '{self_t * result[0], self_t}'

# Reads `self` as it was before the call.
- name: decay_
  self: grad * rate
  rate: grad * self
  result: self_t * rate_p + original_self_p * rate_t

- name: track
  self: grad
  output_differentiability: [True, False, False]

- name: affine
  self: grad * weight
  weight: grad * self
  bias: grad
  result: auto_linear
