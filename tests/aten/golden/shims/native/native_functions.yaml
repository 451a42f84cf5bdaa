- func: twist(Tensor self, SymInt[] size, float? rate=None, bool left=False) -> (Tensor, Tensor)
  dispatch: {CPU: twist_cpu}
- func: gather_all(Tensor?[] parts, int[]? dims, bool[2] mask, str mode) -> SymInt
  dispatch: {CompositeExplicitAutograd: gather_all}
- func: blank.out(Scalar value, Device? device, ScalarType dtype, *, Tensor(a!) out) -> Tensor(a!)
- func: blank(Scalar value, Device? device, ScalarType dtype) -> Tensor
