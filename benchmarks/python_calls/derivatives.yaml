- name: mul
  self: grad * other
  other: grad * self
