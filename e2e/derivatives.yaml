- name: cube
  self: 3 * grad * self * self
