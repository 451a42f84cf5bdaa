- name: mix(Tensor self, Tensor other, Scalar weight) -> Tensor
  self: grad * other * weight
  other: grad * result / other
  result: self_t * other_p * weight + other_t * result / other_p

- name: _foreach_grow(Tensor[] self) -> Tensor[]
  self: grads[i] * result[i]
  result: self_t * result
