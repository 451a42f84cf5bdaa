# Each kernel is a function of legacy.h, which knows nothing of the generator.

- func: accumulate(Tensor! total, Tensor x, int[] repeats, str sign, float weight) -> ()
  dispatch:
    CPU: ::legacy::accumulate

- func: numbers(int small, int count, float ratio, SymInt size, int mode, bool flag, int exact) -> str
  dispatch:
    CompositeExplicitAutograd: ::legacy::numbers

- func: lists(int[] sizes, float[] weights, SymInt[] shape, int[2] pair, str[] names, Tensor[] parts) -> str
  dispatch:
    CompositeExplicitAutograd: ::legacy::lists

- func: optionals(Tensor? bias, int? limit, str? label, int[]? axes, Tensor?[] extras) -> str
  dispatch:
    CompositeExplicitAutograd: ::legacy::optionals

- func: scalars(Scalar real, Scalar whole) -> (float, int)
  dispatch:
    CompositeExplicitAutograd: ::legacy::scalars

- func: largest(bool is_signed) -> int
  dispatch:
    CompositeExplicitAutograd: ::legacy::largest

- func: fill_(Tensor(a!) self, float value) -> Tensor(a!)
  dispatch:
    CPU: ::legacy::fill

- func: split.out(Tensor x, *, Tensor(a!) low, Tensor(b!) high) -> (Tensor(a!), Tensor(b!))
  dispatch:
    CPU: ::legacy::split

- func: count_up(Tensor(a!) out) -> ()
  dispatch:
    CPU: ::legacy::count_up

- func: count_up.start(Tensor(a!) out, int start) -> Tensor(a!)
  dispatch:
    CPU: ::legacy::count_up_from

- func: grow(Tensor! out, int length) -> ()
  dispatch:
    CPU: ::legacy::grow

- func: halves(Tensor x, int count) -> (Tensor, Tensor)
  dispatch:
    CPU: ::legacy::chunks

- func: shift.number(Tensor x, int amount) -> Tensor
  dispatch:
    CPU: ::legacy::shift

- func: shift.real(Tensor x, float amount) -> Tensor
  dispatch:
    CPU: ::legacy::shift

- func: shift.tensor(Tensor x, Tensor amount) -> Tensor
  dispatch:
    CPU: ::legacy::shift

- func: tile(Tensor x, SymInt copies) -> Tensor
  dispatch:
    CPU: ::legacy::tile<true, 3>
    Meta: ::tile_shape
    Autograd: ::legacy::tile_with_gradient

- func: nested(int[][] rows, bool[] keep, (Tensor, int) pair, Dict(str, int) table, Tensor[]? more) -> Dict(str, int[])
  dispatch:
    CPU: ::legacy::nested

- func: count(__torch__.torch.classes.legacy.Counter? counter, int step) -> __torch__.torch.classes.legacy.Counter
  dispatch:
    CompositeExplicitAutograd: ::legacy::count

- func: clear(Tensor(a!) x) -> None
  dispatch:
    CPU: ::legacy::clear

# The kernel has the name, and even the signature, of the operator's own C++ function.
- func: same_name(Tensor x) -> Tensor
  dispatch:
    CPU: ::myops::same_name

# These keys are only compiled and registered. The checks reach some of them by redispatching.
- func: elsewhere(Tensor x, Tensor? other) -> Tensor
  dispatch:
    HPU, XLA, Lazy, MPS, XPU, MTIA, PrivateUse1, PrivateUse2, PrivateUse3: ::legacy::first
    SparseXLA, SparseCsrPrivateUse1, QuantizedXPU, NestedTensorHPU, Vulkan: ::legacy::first
