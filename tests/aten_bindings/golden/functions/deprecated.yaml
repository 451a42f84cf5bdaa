- name: blend(Tensor self, Scalar weight, Tensor other) -> Tensor
  aten: blend(self, other, weight)

- name: blend(Tensor other, Tensor self) -> Tensor
  aten: blend(self, other, 2)
