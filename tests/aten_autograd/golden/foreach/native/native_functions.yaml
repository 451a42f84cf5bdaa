- func: mix(Tensor self, Tensor other, Scalar weight) -> Tensor
  dispatch:
    CPU: mix

- func: _foreach_mix(Tensor[] self, Tensor[] other, Scalar[] weights) -> Tensor[]
  dispatch:
    CPU: _foreach_mix
- func: _foreach_mix_(Tensor(a!)[] self, Tensor[] other, Scalar[] weights) -> ()
  dispatch:
    CPU: _foreach_mix_

# Has an entry of its own.
- func: _foreach_grow(Tensor[] self) -> Tensor[]
  dispatch:
    CPU: _foreach_grow
- func: _foreach_grow_(Tensor(a!)[] self) -> ()
  dispatch:
    CPU: _foreach_grow_
