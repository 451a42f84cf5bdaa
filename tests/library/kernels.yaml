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
