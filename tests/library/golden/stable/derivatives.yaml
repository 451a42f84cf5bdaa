- name: shade(Tensor self, Tensor? light, float gain=1.0) -> Tensor
  self: myops::shade(grad, light, gain)
