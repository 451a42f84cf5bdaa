- name: scale_backward
  grad: grad_ * factor
  factor: grad_ * grad
  output_differentiability: [learn]

- name: tail
  x: at::slice_backward_symint(grad, x.sym_sizes(), 0, start, x.sym_size(0), 1)
