- name: swiglu
  self: swiglu_backward(grad, self, up)
  up: swiglu(self, grad)
  result: auto_element_wise

- name: swiglu_backward
  grad_output: swiglu_backward(grad, self, up)
  self: grad * grad_output * up * self.sigmoid() * (-self).sigmoid() * (2 - self * (self / 2).tanh())
  up: swiglu_backward(grad, self, grad_output)
  result: auto_element_wise

- name: logmeanexp
  self: restore_reduced_dims(grad, dim, keepdim) * self.softmax(dim)
  result: (self_t * self_p.softmax(dim)).sum(dim, keepdim)

- name: rms_norm
  self: myops::rms_norm_backward(grad_output, grad_rstd, self, rstd, weight)
  weight: self * rstd * grad_output
  output, rstd: rms_norm_jvp(self_p, self_t, weight_p, weight_t, rstd)

- name: rms_norm_backward
  grad_output, grad_rstd, self, rstd, weight: rms_norm_double_backward(grad, grad_output, grad_rstd, self, rstd, weight)
  result: rms_norm_backward_jvp(grad_output_p, grad_output_t, grad_rstd_p, grad_rstd_t, self_p, self_t, rstd_p, rstd_t,
    weight_p, weight_t)

- name: apply_rotary
  q: rotated(grad_q_out, cos, -sin)
  k: rotated(grad_k_out, cos, -sin)
  q_out: rotated(q_t, cos_p, sin_p)
  k_out: rotated(k_t, cos_p, sin_p)

- name: pad_stack
  tensors: pad_stack_backward(grad, tensors, side)
  result: auto_linear
