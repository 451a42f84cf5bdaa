- func: square(Tensor self) -> Tensor
  dispatch:
    CPU, PrivateUse1: square_kernel
  tags: pointwise
  autogen: square_, square.out

- func: exp_(Tensor(a!) self, Tensor scale) -> Tensor(a!)
  dispatch:
    CPU: exp_kernel
  functionalize: True

- func: mystery(Tensor self, Tensor other) -> Tensor
  dispatch:
    CompositeExplicitAutograd: mystery

- func: product(Tensor self, Tensor other, Tensor? mask=None) -> Tensor
  dispatch:
    CompositeExplicitAutograd: product

- func: leak(Tensor self) -> Tensor
  dispatch:
    CPU: leak

- func: twice(Tensor self) -> Tensor
  autogen: twice.out

- func: twice.Scalar(Scalar value, str lambda="a\"b", int[2] pair=1) -> Scalar

- func: ramp(SymInt size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  dispatch:
    CPU, Meta: ramp_symint

- func: halves(Tensor self) -> Tensor[]
  dispatch:
    CompositeExplicitAutograd: halves

- func: largest(Tensor self, int[] dims, float? scale=None) -> (Tensor values, Tensor count, int rank)
  dispatch:
    CompositeExplicitAutograd: largest

- func: tally(Tensor self, Tensor(a!) total, Tensor(b!)? seen=None) -> Tensor[]
  dispatch:
    CompositeExplicitAutograd: tally

- func: swap_exp(Tensor! a, Tensor! b) -> ()
  dispatch:
    CPU: swap_exp

- func: double_all_(Tensor(a!)[] self) -> ()
  dispatch:
    CPU: double_all_

- func: keyed(Tensor self) -> Tensor
  dispatch:
    CompositeExplicitAutograd: keyed

- func: flip(Tensor self, int dim) -> Tensor
  structured_delegate: flip.out
- func: flip_(Tensor(a!) self, int dim) -> Tensor(a!)
  structured_delegate: flip.out
- func: flip.out(Tensor self, int dim, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  precomputed:
    - dim -> int wrapped
  dispatch:
    CPU: flip_cpu
    PrivateUse1: flip_device

- func: take_rows(Tensor self, Tensor index) -> Tensor
  dispatch:
    CompositeExplicitAutograd: take_rows

- func: scaled_size(Tensor self, Tensor factor) -> Tensor
  dispatch:
    CompositeExplicitAutograd: scaled_size

- func: noise(Tensor self, *, Generator? generator=None) -> Tensor
  dispatch:
    CPU: noise
  tags: [nondeterministic_seeded, pointwise]

# `how` picks what the kernel returns; see kernels.cpp.
- func: unusual(Tensor self, str how) -> Tensor
  dispatch:
    CPU: unusual
  tags: pointwise

- func: device_only(Tensor self, Tensor other) -> Tensor
  dispatch:
    PrivateUse1: device_only
  tags: pointwise

- func: sin_cos(Tensor self) -> (Tensor sine, Tensor cosine)
  dispatch:
    CPU: sin_cos
  tags: pointwise

- func: first_of_two(Tensor self) -> Tensor[]
  dispatch:
    CompositeExplicitAutograd: halves

- func: stretch(Tensor self) -> Tensor
  dispatch:
    CPU: stretch
  tags: pointwise

- func: affine(Tensor self, Tensor weight, Tensor? bias=None, float offset=0) -> Tensor
  dispatch:
    CompositeExplicitAutograd: affine

- func: rectify(Tensor self, bool smooth) -> Tensor
  dispatch:
    CompositeExplicitAutograd: rectify

- func: drop_(Tensor(a!) self) -> Tensor(a!)
  dispatch:
    CPU: drop_
  tags: nondeterministic_seeded

- func: fill_noise.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
  dispatch:
    CompositeExplicitAutograd: fill_noise_out
  tags: nondeterministic_seeded

- func: times(Tensor self, float factor) -> Tensor
- func: times.Tensor(Tensor self, Tensor factor) -> Tensor

- func: add_twice_(Tensor(a!) self, Tensor other) -> Tensor(a!)
  dispatch:
    CPU: add_twice_

- func: cast_twice(Tensor self, Tensor other) -> (Tensor, Tensor)
  dispatch:
    CompositeExplicitAutograd: cast_twice

- func: matrix_square(Tensor self) -> Tensor
  dispatch:
    CPU: matrix_square
    Meta: keyed

- func: record(Tensor self) -> ()
- func: record.cpu(Tensor self, int factor) -> ()
  dispatch:
    CPU: record_cpu
- func: records() -> str[]
- func: backpropagate(Tensor self) -> ()
- func: cached_zeros(Tensor self) -> Tensor
  dispatch:
    CPU: cached_zeros
- func: normalize(Tensor self) -> (Tensor, float, int)
  dispatch:
    CPU: normalize_cpu
    Meta: normalize_meta
- func: describe(Tensor self) -> str
