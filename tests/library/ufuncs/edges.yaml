- func: capped_sum(Tensor self, Tensor other) -> Tensor
  ufunc_inner_loop: capped_sum (Byte)
- func: above(Tensor self, float level) -> Tensor
  ufunc_inner_loop: above (Float, Long)
- func: half_step(Tensor self) -> Tensor
  ufunc_inner_loop: half_step (Float)
- func: multiply_add(Tensor self, Tensor b, Tensor c) -> Tensor
  ufunc_inner_loop: multiply_add (Float, Half, ComplexFloat, ComplexHalf, Float8_e5m2)
- func: root(Tensor self) -> Tensor
  ufunc_inner_loop: root (Floating)
- func: curve(Tensor self, Tensor other, int which) -> Tensor
  ufunc_inner_loop: curve (Floating)

- func: quotient(Tensor self, Tensor other) -> Tensor
  ufunc_inner_loop:
    Generic: quotient (Byte, Char, Int, Long)
    ScalarOnly: short_remainder (Short)
- func: vector_quotient(Tensor self, Tensor other) -> Tensor
  ufunc_inner_loop:
    CPUScalar: quotient (Int)
    CPUVector: quotient (Int)
- func: by_parameters(Tensor self, Scalar divisor=1, int parts=1) -> Tensor
  ufunc_inner_loop: by_parameters (Float, Long)
- func: guarded(Tensor self, Tensor other, bool by_where) -> Tensor
  ufunc_inner_loop: guarded (Long)
- func: power(Tensor self, Tensor other) -> Tensor
  ufunc_inner_loop: power (Byte, Int, Long)
- func: integer_maths(Tensor self, Tensor other, int which) -> Tensor
  ufunc_inner_loop: integer_maths (Long)
- func: shift_decimals(Tensor self, int places) -> Tensor
  ufunc_inner_loop: shift_decimals (Float)
- func: at_least(Tensor self, Scalar floor=0, float gain=1.0) -> Tensor
  ufunc_inner_loop: at_least (Bool, Byte, Char, Long, Float)
