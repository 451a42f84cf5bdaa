# Operators with generated kernels that the checks replace.
- func: plain(Tensor x) -> Tensor
  dispatch: {CPU: doubled}
- func: smooth(Tensor x) -> Tensor
  dispatch: {CPU: doubled}
  tags: pointwise
- func: per_device(Tensor x) -> Tensor
  dispatch: {CPU: doubled}
  tags: pointwise
- func: described(Tensor x) -> Tensor
  dispatch: {CPU: doubled}
  autocast: lower_precision
  results: [{like: x}]
# kernels.cpp registers Meta and Autograd kernels for this one.
- func: by_hand(Tensor x) -> Tensor
  dispatch: {CPU: doubled}
  tags: pointwise

# Operators that write.
- func: bump(Tensor(a!) total, Tensor step) -> ()
  dispatch: {CPU: bump}
- func: bump_by(Tensor(a!) total, Tensor mode) -> ()
  dispatch: {CPU: bump}
- func: bump_both(Tensor(a!)[] totals, Tensor(b!)? extra, Tensor step) -> ()
  dispatch: {CPU: bump_both}
- func: shift(Tensor self, float by=1.0) -> Tensor
  dispatch: {CPU: shift}
  tags: pointwise
  autogen: shift.out
- func: shift_(Tensor(a!) self, float by=1.0) -> Tensor(a!)
  dispatch: {CPU: shift_}

# Signatures for TorchScript.
- func: describe(Tensor x, int[2] size=3, str mode="ab", Scalar fill=0.5, *, ScalarType? dtype=None, bool flip) -> (Tensor, str)
- func: weigh(Tensor x, float lambda=2.0) -> Tensor
- func: crop(Tensor x, int[] starts=[1], int[2] steps=[1, 2], int[] ends) -> Tensor
- func: _set_up(Tensor _torch, *, int _ops=2) -> Tensor
- func: times(Tensor x, int factor) -> Tensor
- func: times.Tensor(Tensor x, Tensor factor) -> Tensor
- func: pick(Dict(str, Tensor) table, (str, float) choice, Tensor[]? extras=None, Device target="cpu") -> Tensor
- func: note(Tensor x) -> ()
  dispatch: {CPU: note}
- func: notes() -> int
- func: fail(Tensor x, str how) -> Tensor

- func: noise(Tensor x) -> Tensor
  dispatch: {CompositeExplicitAutograd: noise}
  tags: nondeterministic_seeded
- func: pointwise_noise(Tensor x) -> Tensor
  dispatch: {CPU: noise}
  tags: [nondeterministic_seeded, pointwise]

# These hide builtins that the module's own code calls.
- func: isinstance(Tensor x) -> Tensor
  dispatch: {CPU: doubled}
- func: sorted(Tensor x) -> Tensor
  dispatch: {CPU: doubled}
