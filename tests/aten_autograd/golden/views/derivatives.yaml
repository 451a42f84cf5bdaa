# This entry also serves `window_` and `window_copy`.
- name: window(Tensor(a) self, int dim, SymInt[] size) -> Tensor(a)
  self: window_backward(grad, self.sym_sizes(), dim, size)
  result: auto_linear

- name: rows(Tensor(a -> *) self, int dim=0) -> Tensor(a)[]
  self: rows_backward(grads, dim)
  result: auto_linear

- name: bits(Tensor(a) self) -> Tensor(a)
  output_differentiability: [False]
