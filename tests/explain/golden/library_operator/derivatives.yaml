- name: mirror
  self: myops::mirror(grad, dim)
  result: auto_linear
