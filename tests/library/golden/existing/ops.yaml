- func: decay_(Tensor(a!) self, Tensor? rates, int steps, float floor) -> Tensor(a!)
  dispatch:
    CPU: ::sim::cpu::decay
    CUDA: ::sim::gpu::decay<256>
    HPU: ::decay_hpu
