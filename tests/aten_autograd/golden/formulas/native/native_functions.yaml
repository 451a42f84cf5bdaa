# One entry of derivatives.yaml serves all three forms.
- func: mix(Tensor self, Tensor other, Scalar weight=1) -> Tensor
  dispatch:
    CPU: mix
- func: mix_(Tensor(a!) self, Tensor other, Scalar weight=1) -> Tensor(a!)
  dispatch:
    CPU: mix_
- func: mix.out(Tensor self, Tensor other, Scalar weight=1, *, Tensor(a!) out) -> Tensor(a!)
  dispatch:
    CPU: mix_out

# Has an entry of its own, although it works in place.
- func: grow_(Tensor(a!) self) -> Tensor(a!)
  dispatch:
    CPU: grow_

- func: peak(Tensor self, int dim, str mode, int[]? steps=None) -> (Tensor values, Tensor indices)
  dispatch:
    CPU: peak

- func: project(Tensor input, Tensor weight, Tensor? bias, Tensor mask) -> Tensor
  dispatch:
    CPU: project

- func: gate(Tensor self, Tensor other) -> Tensor
  dispatch:
    CPU: gate
- func: gate_(Tensor(a!) self, Tensor other) -> Tensor(a!)
  dispatch:
    CPU: gate_

- func: join(Tensor[] tensors, SymInt[] sizes) -> Tensor
  dispatch:
    CPU: join

# Has no formula, so its backward pass raises an error.
- func: scramble(Tensor self) -> Tensor
  dispatch:
    CPU: scramble

# Returns no tensor, so there is nothing to record.
- func: is_flat(Tensor self) -> bool
  dispatch:
    CPU: is_flat

# A factory.
- func: ramp(SymInt size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  dispatch:
    CPU: ramp
- func: ramp.out(SymInt size, *, Tensor(a!) out) -> Tensor(a!)
  dispatch:
    CPU: ramp_out
- func: ramp_like(Tensor self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, MemoryFormat? memory_format=None) -> Tensor
  dispatch:
    CPU: ramp_like
