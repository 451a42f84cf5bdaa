- func: logmeanexp(Tensor self, int dim, bool keepdim=False) -> Tensor
  doc: "`log(mean(exp(self), dim))`, without overflow."
  structured_delegate: logmeanexp.out
  dispatch:
    Meta: logmeanexp_meta
  vmap: logmeanexp_batched

- func: logmeanexp.out(Tensor self, int dim, bool keepdim=False, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  dispatch:
    CPU: logmeanexp_cpu
    CUDA: logmeanexp_cuda
