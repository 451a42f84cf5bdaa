- func: blend(Tensor self, Tensor end, Tensor weight, float gain=1.0, int steps=0, bool negate=False) -> Tensor
  ufunc_inner_loop: blend (Float, Double, BFloat16)

- func: relu(Tensor self, Scalar floor=0) -> Tensor
  doc: 'Not """ATen''s""" \relu.'
  ufunc_inner_loop:
    Generic: relu (Float, Long)
    ScalarOnly: branching_relu (Double)

- func: scale(Tensor self, float gain) -> Tensor
  ufunc_inner_loop: scale (Float, Int)

- func: maths(Tensor x, Tensor y, int which) -> Tensor
  structured_delegate: maths.out
- func: maths.out(Tensor x, Tensor y, int which, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  ufunc_inner_loop: maths (Float)
