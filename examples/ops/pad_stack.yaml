- func: pad_stack(Tensor[] tensors, SymInt[] size, str side="right") -> Tensor
  doc: |
    Stacks tensors of different shapes, each padded with zeros to `size`.

    `side` is "left" or "right": where the zeros go in every dimension.
  dispatch:
    CompositeExplicitAutograd: pad_stack_symint
  vmap: pad_stack_batched
