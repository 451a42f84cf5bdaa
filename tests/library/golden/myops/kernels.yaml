# The CUDA wrapper checks the devices and makes one current. The derived forms copy the kernel's result.
- func: shade(Tensor self, Tensor light, Tensor? mask=None) -> Tensor
  dispatch:
    CPU: shade_cpu
    CUDA: shade_cuda
  autogen: shade_, shade.out
  tags: pointwise

# Several results, and a Meta kernel and a batch rule of your own.
- func: peak(Tensor self, int[] dims=[0], float? floor=None) -> (Tensor values, Tensor indices, int count)
  dispatch:
    CPU: peak_cpu
    Meta: peak_meta
  vmap: peak_batch_rule

# Two results with gradients.
- func: polar(Tensor self) -> (Tensor radius, Tensor angle)
  dispatch:
    CPU: polar_cpu
  tags: pointwise

# Returns a list, and has no Meta kernel.
- func: halves(Tensor self) -> Tensor[]
  dispatch:
    CPU: halves_cpu

# A factory that draws random numbers.
- func: noise(SymInt[] size, *, Generator? generator=None, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  dispatch:
    CPU, CUDA: noise
  tags: nondeterministic_seeded
