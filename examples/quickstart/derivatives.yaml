- name: softclip
  self: grad * (1 - (result / limit).square())
  result: auto_element_wise
