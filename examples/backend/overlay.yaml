# More kernels, in the dialect of native_functions.yaml.

- func: mul.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  dispatch:
    PrivateUse1: toy::mul_out

- func: fill_.Scalar
  dispatch:
    PrivateUse1: toy::fill_

# ATen's own kernels. The first calls the loop that arithmetic.cpp gives its stub, and the second reads no data.
- func: neg.out
  structured: True
  dispatch:
    PrivateUse1: neg_out

- func: unfold
  dispatch:
    PrivateUse1: unfold
