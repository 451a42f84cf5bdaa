- func: apply_rotary(Tensor(a!) q, Tensor(b!) k, Tensor cos, Tensor sin) -> ()
  doc: |
    Applies a rotary position embedding to `q` and `k`, in place.

    Element `i` of the last dimension's first half and element `i` of its second half are rotated as a pair. `cos` and
    `sin` broadcast against such a half: for `q` of shape [batch, position, head, 64], they are [position, 1, 32].
  dispatch:
    CPU: apply_rotary_cpu
    CUDA: apply_rotary_cuda
  vmap: apply_rotary_batched
