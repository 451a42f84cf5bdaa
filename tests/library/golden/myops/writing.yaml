# Works in place. Its functional form is derived, so that it can be functionalized.
- func: decay_(Tensor(a!) self, Tensor rate) -> Tensor(a!)
  dispatch:
    CPU: decay_cpu
  functionalize: True

# Writes two arguments, of which one is optional, and returns a new tensor.
- func: track(Tensor self, Tensor(a!) total, Tensor(b!)? seen=None) -> Tensor
  dispatch:
    CPU: track_cpu

# Writes a list, and returns nothing.
- func: halve_all_(Tensor(a!)[] self) -> ()
  dispatch:
    CPU: halve_all_cpu

# Has only an out= form, which draws random numbers.
- func: sample.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
  dispatch:
    CPU: sample_out_cpu
  tags: nondeterministic_seeded
