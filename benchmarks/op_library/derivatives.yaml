- name: twice
  self: twice(grad)
  result: auto_linear

- name: swiglu
  self: swiglu_backward(grad, self, up)
  up: swiglu(self, grad)
