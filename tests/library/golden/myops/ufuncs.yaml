# One entry gives the functional, in-place and out= forms, on CPU and CUDA.
- func: softclip(Tensor self, Scalar limit=1) -> Tensor
  doc: Squashes each element into (-limit, limit).
  ufunc_inner_loop: softclip (Float, Half)

# On CUDA, either tensor of a binary ufunc may be a CPU scalar.
- func: mix(Tensor self, Tensor other, float weight=0.5) -> Tensor
  ufunc_inner_loop:
    Generic: mix (Float)
    ScalarOnly: mix_integers (Long)

# Loops written for one device: with vectors on the CPU, and as a functor on CUDA.
- func: twice(Tensor self) -> Tensor
  ufunc_inner_loop:
    CPUScalar: twice (Float)
    CPUVector: twice (Float)
    CUDAFunctor: Twice (Float)
