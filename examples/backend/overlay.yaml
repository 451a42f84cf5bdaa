# More kernels, in the dialect of native_functions.yaml.

- func: mul.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  dispatch:
    PrivateUse1: toy::mul_out

- func: fill_.Scalar
  dispatch:
    PrivateUse1: toy::fill_
