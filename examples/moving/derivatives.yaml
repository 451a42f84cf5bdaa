- name: block_mean
  signal: block_mean_backward_symint(grad, signal.sym_size(0), width)
  result: auto_linear

- name: block_mean_backward
  grad: block_mean(grad_result, width)
