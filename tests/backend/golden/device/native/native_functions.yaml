# Stands for ATen's operators.

- func: mix(Tensor self, Tensor other) -> Tensor
  structured_delegate: mix.out
- func: mix_(Tensor(a!) self, Tensor other) -> Tensor(a!)
  structured_delegate: mix.out
- func: mix.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  dispatch:
    CPU: mix_out

- func: twist(Tensor self) -> Tensor
  structured_delegate: twist.out
- func: twist_(Tensor(a!) self) -> Tensor(a!)
  structured_delegate: twist.out
- func: twist.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  dispatch:
    CPU: twist_out

- func: gate(Tensor self, Tensor other) -> Tensor
  structured_delegate: gate.out
- func: gate_(Tensor(a!) self, Tensor other) -> Tensor(a!)
  structured_delegate: gate.out
- func: gate.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  dispatch:
    CPU: gate_out

- func: mirror(Tensor self, int dim) -> Tensor
  structured_delegate: mirror.out
- func: mirror_(Tensor(a!) self, int dim) -> Tensor(a!)
  structured_delegate: mirror.out
- func: mirror.out(Tensor self, int dim, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  dispatch:
    CPU: mirror_out

- func: shade(Tensor self) -> Tensor
  structured_delegate: shade.out
- func: shade_(Tensor(a!) self) -> Tensor(a!)
  structured_delegate: shade.out
- func: shade.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  dispatch:
    CPU: shade_out

- func: ramp(SymInt size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  dispatch:
    CPU: ramp

- func: tally(Tensor self, Tensor weights) -> Tensor
  dispatch:
    CPU: tally

- func: halve_all(Tensor[] self) -> Tensor[]
  dispatch:
    CPU: halve_all
- func: halve_all.out(Tensor[] self, *, Tensor(a!)[] out) -> ()
  dispatch:
    CPU: halve_all_out

- func: smooth(Tensor self) -> Tensor
