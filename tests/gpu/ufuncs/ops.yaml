# No function is symmetric, so operands that change places give another result.
- func: mix(Tensor self, Scalar alpha, Tensor other, int shift=0) -> Tensor
  ufunc_inner_loop:
    Generic: mix (AllAndComplex, Half, BFloat16, ComplexHalf, Float8_e5m2, Float8_e4m3fn)
    ScalarOnly: and_not (Bool)
  autocast: float32
- func: subtract_from(Tensor self, float start) -> Tensor
  ufunc_inner_loop: subtract_from (Float, Half, BFloat16, Int)
  autocast: lower_precision
- func: digits(Tensor self, Tensor tens, Tensor hundreds) -> Tensor
  ufunc_inner_loop: digits (Float, Half)
  autocast: promote
