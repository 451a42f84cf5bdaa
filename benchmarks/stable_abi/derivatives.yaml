- name: scale(Tensor x, float factor) -> Tensor
  x: generated::scale(grad, factor)
