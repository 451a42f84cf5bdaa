- name: leaky
  self: grad.where(self > 0, grad * slope)
  result: auto_element_wise
