- name: twice
  self: twice(grad)
  result: auto_linear

# The peer has an autograd kernel of its own for each of these two, so they have one too. No formula is timed.
- name: scale
  self: not_implemented("scale")

- name: precise
  self: twice(grad)

- name: swiglu
  self: swiglu_backward(grad, self, up)
  up: swiglu(self, grad)
