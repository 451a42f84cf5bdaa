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

- func: bump_both(Tensor! a, Tensor! b) -> ()
  dispatch:
    CPU: bump_both_cpu
  functionalize: True

# `x` times each weight that is given. Its formula passes one list to two calls.
- func: weighted(Tensor x, Tensor?[] weights) -> Tensor
  dispatch:
    CPU: weighted_cpu
  results: [{like: x}]
  autocast: {inputs: promote, results_like: x}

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

# Its kernel returns contiguous copies of `x`, which the wrapper must lay out as described.
- func: laid_out(Tensor x, int count, MemoryFormat format) -> (Tensor[], Tensor, int)
  dispatch:
    CPU: laid_out_cpu
  checks: ["-7 // 2 == -4 and -7 % count == count - 1", "torch.promote_types(x.dtype, torch.int8) != torch.get_default_dtype()"]
  results:
    - [{for: i in range(count), like: x, memory_format: format}]
    - {like: x, strides: "[math.prod(x.shape[:i]) for i in range(x.dim())]"}
    - {value: "max(torch.broadcast_shapes(x.shape[1:], [count, 1, 1, 1]))"}

- func: transposes(Tensor! x) -> Tensor
  dispatch:
    CPU: transposes_cpu
  results: [{like: x}]

- func: transposes_silently(Tensor! x) -> ()
  dispatch:
    CPU: transposes_silently_cpu

# Negates a real number, or the imaginary part of a complex one. Its kernel only sets a flag, which compiled code ignores.
- func: negated(Tensor x) -> Tensor
  dispatch:
    CPU: negated_cpu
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
