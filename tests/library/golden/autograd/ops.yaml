- func: scale_backward(Tensor grad, Tensor factor, bool learn) -> Tensor
  dispatch: {CPU: scale_backward_cpu}

- func: tail(Tensor(a) x, SymInt start) -> Tensor(a)
  dispatch: {CPU: tail_cpu}

- func: merge(Tensor[]? parts, Tensor(a!)? out=None) -> Tensor(a!)
  dispatch: {CompositeExplicitAutograd: merge}
