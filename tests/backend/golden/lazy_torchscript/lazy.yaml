backend: Lazy
cpp_namespace: my_lazy

full_codegen:
  - mix

non_native:
  - func: scale(Tensor self, Scalar factor) -> Tensor
    opkind: at::aten::mul
    properties: [Lower, CreateFn, TreatScalarsAsConstants]
  - func: tag(Tensor node) -> Tensor
    properties: [ShapePrecompute, CreateFn]
