# A model calls this form, so only PyTorch has its kernel. Exporting turns it into the next.
- func: example::softclip(Tensor self, float limit=1.0) -> Tensor
  kernels:
    - arg_meta: null
      kernel_name: example::softclip

- func: example::softclip.out(Tensor self, float limit=1.0, *, Tensor(a!) out) -> Tensor(a!)
  kernels:
    - arg_meta: null
      kernel_name: example::softclip_out
