backend: Lazy
cpp_namespace: my_lazy

# A node, and the kernel that records it. A structured operator or a view's copy gets its shapes from ATen.
full_codegen:
  - mix
  - peak
  - join
  - window_copy
  - ramp.out
symint:
  - join
  - window_copy

# Kernels that the backend writes itself. The first also gets a node.
supported:
  - tally
  - smooth
ir_gen:
  - tally

# Nodes that are no operator of ATen's.
non_native:
  - func: cast(Tensor input, ScalarType dtype, ScalarType? source_dtype) -> Tensor
    opkind: cast_kind
    properties: [ShapeCompute, CreateFn]
  - func: constant(Scalar value) -> Tensor
    properties: [TreatScalarsAsConstants, CanBeReusedDeclOnly]
