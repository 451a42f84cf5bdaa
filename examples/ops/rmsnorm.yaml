- func: rms_norm(Tensor self, Tensor? weight=None, float eps=1e-06) -> (Tensor output, Tensor rstd)
  doc: |
    Divides each row, along the last dimension, by its root mean square, and multiplies it by `weight`.

    `output` has the dtype of `self`. `rstd` holds each row's factor, in float32 or wider.
  dispatch:
    CPU: rms_norm_cpu
    CUDA: rms_norm_cuda
    Meta: rms_norm_meta
  vmap: rms_norm_batched

- func: rms_norm_backward(Tensor grad_output, Tensor grad_rstd, Tensor self, Tensor rstd, Tensor? weight) -> Tensor
  doc: The gradient of `rms_norm` for `self`.
  dispatch:
    CPU: rms_norm_backward_cpu
    CUDA: rms_norm_backward_cuda
    Meta: rms_norm_backward_meta
  vmap: rms_norm_backward_batched
