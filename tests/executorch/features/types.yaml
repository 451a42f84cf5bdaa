# Every type of argument and of result.

- func: t::numbers.out(Scalar s, int i, SymInt n, float f, bool b, str text, *, Tensor(a!) out) -> Tensor(a!)
  kernels: [{kernel_name: t::numbers_out}]

- func: t::enums(ScalarType dtype, MemoryFormat format, Layout layout, Device device) -> ()
  kernels: [{kernel_name: t::enums}]

- func: t::lists(Tensor[] tensors, Tensor?[] indices, int[] ints, SymInt[2] sizes, float[] floats, bool[2] bools) -> ()
  kernels: [{kernel_name: t::lists}]

- func: t::optionals(Tensor? t, Scalar? s, int? i, SymInt? n, float? f, bool? b, str? text) -> ()
  kernels: [{kernel_name: t::optionals}]

- func: t::optional_enums(ScalarType? dtype, MemoryFormat? format, Layout? layout, Device? device) -> ()
  kernels: [{kernel_name: t::optional_enums}]

- func: t::optional_lists(int[]? ints, SymInt[]? sizes, float[]? floats, bool[2]? bools) -> ()
  kernels: [{kernel_name: t::optional_lists}]

- func: t::results(Tensor self) -> (Tensor, Scalar, int, SymInt, float, bool)
  kernels: [{kernel_name: t::results}]

- func: t::clash(int context, int stack, int scope, int result) -> int
  kernels: [{kernel_name: t::clash}]

- func: t::pair.out(Tensor self, *, Tensor(a!) first, Tensor(b!) second) -> (Tensor(a!), Tensor(b!))
  kernels: [{kernel_name: t::pair_out}]

- func: t::split.out(Tensor self, *, Tensor(a!)[] out) -> ()
  kernels: [{kernel_name: t::split_out}]

- func: t::fill_(Tensor(a!) self, int value) -> Tensor(a!)
  kernels: [{kernel_name: t::fill_}]

- func: t::throws() -> ()
  kernels: [{kernel_name: t::throws}]
