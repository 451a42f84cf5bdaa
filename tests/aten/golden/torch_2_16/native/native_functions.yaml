- func: twist(Tensor self) -> Tensor
  structured_delegate: twist.out
- func: twist.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  dispatch:
    CUDA: twist_cuda
    XPU: twist_xpu

- func: tally(Tensor self, str mode) -> Tensor
  dispatch:
    CUDA: tally_cuda

# The generator knows this view by its name.
- func: unbind.int(Tensor(a -> *) self, int dim=0) -> Tensor(a)[]
  dispatch:
    CompositeExplicitAutograd: unbind
- func: unbind_copy.int(Tensor self, int dim=0) -> Tensor[]
  dispatch:
    CompositeExplicitAutogradNonFunctional: unbind_copy_int
  tags: view_copy
