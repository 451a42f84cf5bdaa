- func: scale(Tensor x, float factor) -> Tensor
  dispatch:
    CPU: scale_cpu
  results: [{like: x}]

- func: add_to(Tensor x, Tensor! total) -> ()
  dispatch:
    CPU: add_to_cpu
