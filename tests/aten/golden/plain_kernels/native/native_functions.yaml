# The CUDA wrapper checks that the tensors share a device, and makes that device current.
- func: smooth(Tensor self, Tensor? mask=None, SymInt[2] window=3, str mode="mean") -> Tensor
  variants: function, method
  dispatch:
    CPU: smooth_cpu
    CUDA: smooth_cuda_symint
  autogen: smooth.out

# A factory has no tensor, so its options choose the backend and the device.
- func: ramp(SymInt size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  dispatch:
    CPU, CUDA: ramp
  autogen: ramp.out

# With a tensor as well as options, both choose the backend.
- func: ramp_to(Tensor end, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  dispatch:
    CPU: ramp_to

# Only the in-place form has a kernel.
- func: jitter_(Tensor(a!) self, float spread=0.5, *, Generator? generator=None) -> Tensor(a!)
  variants: method
  device_guard: False
  dispatch:
    CPU, CUDA: jitter_
  autogen: jitter, jitter.out
  tags: nondeterministic_seeded

# Writes a list, and returns nothing.
- func: halve_all_(Tensor(a!)[] self) -> ()
  dispatch:
    CUDA: halve_all_cuda_
  autogen: halve_all, halve_all.out

# Writes arguments other than `self`, of which one is optional.
- func: track(Tensor self, Tensor(a!) total, Tensor(b!)? seen) -> Tensor
  dispatch:
    CPU: track
  autogen: track_functional, track.out

# With no `dispatch`, an operator is made of other operators.
- func: is_flat(Tensor self, float? tolerance=None) -> bool
  python_module: nn
