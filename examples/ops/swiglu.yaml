- func: swiglu(Tensor self, Tensor up) -> Tensor
  doc: The gated activation `silu(self) * up`, in one pass over memory.
  ufunc_inner_loop: swiglu (Floating, Half, BFloat16)

- func: swiglu_backward(Tensor grad_output, Tensor self, Tensor up) -> Tensor
  doc: The gradient of `swiglu` for `self`.
  ufunc_inner_loop: swiglu_backward (Floating, Half, BFloat16)
