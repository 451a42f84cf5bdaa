- name: same_name
  x: same_name(grad)
