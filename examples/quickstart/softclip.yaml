- func: softclip(Tensor self, Scalar limit=1) -> Tensor
  ufunc_inner_loop: softclip (Floating)
