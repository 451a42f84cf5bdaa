# Derivatives, derived forms and autocast.
- func: cube(Tensor self, float factor=1.0) -> Tensor
  dispatch:
    CPU: cube_cpu
  results: [{like: self}]
  tags: [pointwise, needs_contiguous_strides]
  autogen: cube_, cube.out
  autocast: float32

- func: product(Tensor a, Tensor b) -> Tensor
  dispatch:
    CPU: product_cpu
  checks: [a.dim() == 2, a.size(1) == b.size(0)]
  results: [{shape: "[a.size(0), b.size(-1)]"}]
  autocast: lower_precision
  vmap: product_batched

# It calls ATen, as `product` does, but autocast must not reach it. Its result is not contiguous.
- func: gram(Tensor x) -> Tensor
  dispatch:
    CPU: gram_cpu
  results: [{shape: "[x.size(0)] * 2"}]

- func: composite_gram(Tensor x) -> Tensor

# Writes.
- func: add_reversed_(Tensor(a!) self, Tensor other) -> Tensor(a!)
  dispatch:
    CPU: add_reversed_cpu

- func: accumulate(Tensor x, Tensor! total, Tensor!? count=None, int times=1, str how="sum") -> ()
  dispatch:
    CPU: ::legacy::accumulate

- func: negate_all_(Tensor(a!)[] self) -> ()
  dispatch:
    CPU: negate_all_cpu

- func: split_sign(Tensor x, float floor, int[] repeats) -> (Tensor, Tensor?)
  dispatch:
    CPU: ::legacy::split_sign
  results: [{like: x}, {like: x, when: "sum(repeats) > 0"}]

# Results that are an input, or one another.
- func: aliases(Tensor x) -> (Tensor, Tensor, Tensor[])
  dispatch:
    CPU: aliases_cpu

# Shapes.
- func: positives(Tensor x) -> Tensor
  dispatch:
    CPU: positives_cpu
  results: [{shape: "[dynamic(max=x.numel())]"}]

- func: first(Tensor x, SymInt count) -> Tensor
  dispatch:
    CPU: first_cpu
  results: [{shape: "[count]"}]

- func: misdescribed(Tensor x) -> Tensor
  dispatch:
    CPU: gram_cpu
  results: [{like: x}]

- func: transposes(Tensor! x) -> Tensor
  dispatch:
    CPU: transposes_cpu
  results: [{like: x}]

- func: as_double(Tensor x) -> Tensor
  dispatch:
    CPU: as_double_cpu
  tags: pointwise

# It has no tensor to dispatch on.
- func: noise(SymInt count, *, Device? device=None) -> Tensor
  dispatch:
    CPU: noise_cpu
  results: [{shape: "[count]", dtype: float32}]
  tags: nondeterministic_seeded

# It has only a side effect.
- func: announce(int number) -> ()

- func: echo(int i, float f, bool b, str s, ScalarType t, Layout l, MemoryFormat m, Device d, SymInt[]? sizes, bool[2] flags, str? name) -> (int, float, bool, str, ScalarType, Layout, MemoryFormat, Device, int[]?, bool[], str?)

- func: fail(Tensor x, str how) -> Tensor
  dispatch:
    CPU: fail_cpu
