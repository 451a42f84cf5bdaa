# Shapes.

- func: tile_rows(Tensor a, Tensor b, SymInt copies=2) -> (Tensor, Tensor)
  dispatch: {CPU: tile_rows}
  checks:
    - a.dim() == 1
    - b.dim() == 1 and copies >= 0, "b is a vector, and copies is not negative"
  results:
    - shape: [a.size(0) * copies, b.size(0)]
    - {like: b, dtype: bool}

- func: halve(Tensor self, ScalarType? dtype=None) -> Tensor
  dispatch: {CPU: halve}
  autogen: halve.out, halve_
  results: [{shape: "[*self.shape[:-1], self.shape[-1] // 2]", dtype: dtype}]

- func: steps(SymInt n, Device device='cpu') -> Tensor
  dispatch: {CPU: steps}
  results: [{shape: "[n]", dtype: int32}]

- func: row_sum(Tensor self, bool lie=False) -> Tensor
  structured_delegate: row_sum.out
  checks: self.dim() < 3
  results: [{shape: "self.shape[:-1]"}]
- func: row_sum.out(Tensor self, bool lie=False, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  checks: ["lie or self.numel() > 0", out.dim() < 4]
  dispatch: {CPU: row_sum}

# The checks evaluate each of these expressions with Python too. The operator is only ever traced.
- func: >
    evaluate(Tensor x, Tensor[] xs, Tensor? w, Tensor?[] ws, SymInt a, int b, int[2] pair=3, float scale=1.5, bool? flag=None,
    str mode='sum', ScalarType kind=bfloat16, int lambda=4, SymInt[]? sizes=None) -> Tensor[]
  dispatch: {CPU: evaluate}
  results:
    - - shape: "[900 + a // b, 900 + a % b, 900 + -a // x.size(0), 900 + (x.size(1) - 9) % b, 900 + (a >> 1), 2 ** abs(b)]"
      - shape: "[900 + min(a, b, x.numel()), 900 + max(a - (b - 1), -3), max(x.shape), min(pair), 1 << lambda_]"
      - shape: "[900 + int(a / b), 900 + math.floor(a * scale), 900 + math.ceil((x.size(0) - 7) / 2)]"
      - shape: "[*x.shape[-9:1], *x.shape[b:], *x.shape[:b], *x.size()[1:0], *pair, x.stride(0), x.ndim, len(x)]"
      - shape: "list(x.shape[1:]) + [1] * abs(b) + [i * 2 for i in range(5, 0, -2)] + list(sizes if sizes is not None else [])"
      - shape: "[sum(t.size(0) for t in xs), math.prod(x.shape), len(xs[1:]), xs[-1].element_size()]"
      - shape: "torch.broadcast_shapes(x.shape, [2, 1, 1], [x.size(-1)])"
        dtype: torch.promote_types(kind, torch.int64 if flag else x.dtype)
      - shape: "[w.size(0) if w is not None and w.dim() > 0 else 7, 1 if flag or mode in ('max', 'min') else 2]"
      - shape: "[1 if -2 < b <= 2 else 2, 1 if all(t.shape == x.shape for t in xs) else 2, 1 if any(t is None for t in ws) else 2]"
      - shape: "[1 if x.dtype not in (torch.half, kind) else 2, 1 if x.is_floating_point() == (b > 0) else 2, 1 if scale > b else 2]"

# Sizes that depend on the data.

- func: positives(Tensor x) -> (Tensor, Tensor, Tensor)
  dispatch: {CPU: positives}
  autogen: positives.out
  results:
    - {shape: "[n := dynamic(max=x.size(0))]", dtype: int64}
    - {shape: "[n, n + 1]"}
    - {shape: "[2 * dynamic() + 1]"}

- func: take_some(Tensor x, SymInt? total=None) -> Tensor
  dispatch: {CPU: take_some}
  results: [{shape: "[*x.shape[1:], dynamic(min=1, max=4) * 2 if total is None else total]"}]

- func: count(Tensor x, int excess=0) -> (SymInt, SymInt, Tensor)
  dispatch: {CPU: count}
  results:
    - {value: "n := dynamic(max=x.numel())"}
    - {value: x.numel()}
    - {shape: "[n]"}

- func: rank(Tensor x, int excess=0) -> (int, bool)
  dispatch: {CPU: rank}
  results: [{value: x.dim()}, {value: x.dim() == 0}]

# Layouts, and kernels that contradict their descriptions. Each returns twice `x`, in the way that `how` says.

- func: twice(Tensor x, str how) -> Tensor
  dispatch: {"CPU, SparseCPU, QuantizedCPU": twice}
  results: [{like: x}]
- func: twice.format(Tensor x, str how, MemoryFormat format) -> Tensor
  dispatch: {CPU: twice_in_format}
  results: [{like: x, memory_format: format}]
- func: twice.strides(Tensor x, str how, int gap) -> Tensor
  dispatch: {CPU: twice_with_gap}
  results: [{like: x, strides: "[1, max(x.size(0) + gap, 0)]"}]
- func: spread(Tensor x) -> Tensor
  dispatch: {CPU: spread}
  results: [{like: x, shape: "[x.size(0), 5]", memory_format: preserve_format}]

# Lists, optionals and written arguments.

- func: pieces(Tensor[] parts, Tensor? bias, bool total, int excess=0) -> (Tensor[], Tensor?, Tensor?[], Tensor)
  dispatch: {CPU: pieces}
  results:
    - - {for: part in parts, like: part}
      - {when: total, shape: []}
    - {like: bias}
    - {for: i in range(len(parts)), when: i % 2 == 0, shape: [i]}
    - {when: not total, shape: [1], device: cpu}

- func: attend(Tensor q, Tensor(o!)? out=None) -> (Tensor(o!), Tensor)
  dispatch: {CPU: attend}
  results: [{like: q}, {shape: "q.shape[:-1]"}]

- func: fill_pairs.out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)
  dispatch: {CPU: fill_pairs}
  results: [{shape: "[x.size(0), 2]"}]

- func: drain(Tensor(a!) queue) -> Tensor
  dispatch: {CPU: drain}
  functionalize: True
  results: [{shape: "[dynamic()]"}]

- func: reshape_to(Tensor(a!) x, int[] sizes, int[] strides) -> Tensor
  dispatch: {CPU: reshape_to}
  results: [{like: x}]

- func: fit.out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)
  dispatch: {CPU: fill_pairs}
  results: [{}]

# Autocast.

- func: precise(Tensor self, Tensor other) -> Tensor
  dispatch: {CPU: sum_of_alike}
  autogen: precise.out, precise_
  autocast: float32
  results: [{like: self}]
- func: quick(Tensor self, Tensor other) -> Tensor
  dispatch: {CPU: sum_of_alike}
  autogen: quick.out, quick_
  autocast: lower_precision
  results: [{like: self}]
- func: widest(Tensor self, Tensor other) -> Tensor
  dispatch: {CPU: sum_of_alike}
  autocast: promote
  results: [{like: self}]

- func: copies(Tensor x, Tensor? y, Tensor[] xs, Tensor?[] ys, Tensor[]? zs, Dict(str, Tensor) named, Tensor kept) -> Tensor[]
  dispatch: {CPU: copies}
  autocast: {inputs: lower_precision, keep: kept}

- func: peak(Tensor x) -> (Tensor, Tensor)
  dispatch: {CPU: peak}
  autocast: {inputs: float32, results_like: x}
  results: [{shape: []}, {shape: [], dtype: int64}]

- func: accumulate(Tensor(a!) total, Tensor x) -> Tensor
  dispatch: {CPU: accumulate}
  autogen: accumulate_functional
  autocast: promote
  results: [{like: x}]
