- name: cube(Tensor self, float factor=1.0) -> Tensor
  self: grad * 3 * factor * self * self
  result: auto_element_wise

- name: product(Tensor a, Tensor b) -> Tensor
  a: myops::product(grad, b.t())
  b: myops::product(a.t(), grad)
  result: myops::product(a_t, b_p) + myops::product(a_p, b_t)

- name: weighted(Tensor x, Tensor?[] weights) -> Tensor
  x: (myops::weighted(grad, weights) + myops::weighted(grad, weights)) / 2
  weights: non_differentiable
