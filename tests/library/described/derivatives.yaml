- name: quick
  self: grad
  other: grad
