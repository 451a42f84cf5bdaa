- name: mix
  operator_name: mix
  overload_name: ""
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::mix(Tensor self, Tensor other, *, Scalar weight=1) -> Tensor"
  arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: other
    type: const at::Tensor &
  - annotation: null
    default: 1
    dynamic_type: const at::Scalar &
    is_nullable: false
    name: weight
    type: const at::Scalar &
    kwarg_only: true
  schema_order_cpp_signature: "at::Tensor (const at::Tensor &, const at::Tensor &, const at::Scalar &)"
  schema_order_arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: other
    type: const at::Tensor &
  - annotation: null
    default: 1
    dynamic_type: const at::Scalar &
    is_nullable: false
    name: weight
    type: const at::Scalar &
    kwarg_only: true
  method_of: [Type, Tensor, namespace]
  mode: native
  python_module: ""
  returns:
  - dynamic_type: at::Tensor
    name: result
    type: at::Tensor
  inplace: false
  is_factory_method: false
  abstract: true
  device_guard: true
  with_gil: false
  deprecated: false
  has_math_kernel: false
- name: mix_
  operator_name: mix_
  overload_name: ""
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::mix_(Tensor(a!) self, Tensor other, *, Scalar weight=1) -> Tensor(a!)"
  arguments:
  - annotation: a!
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: at::Tensor &
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: other
    type: const at::Tensor &
  - annotation: null
    default: 1
    dynamic_type: const at::Scalar &
    is_nullable: false
    name: weight
    type: const at::Scalar &
    kwarg_only: true
  schema_order_cpp_signature: "at::Tensor & (at::Tensor &, const at::Tensor &, const at::Scalar &)"
  schema_order_arguments:
  - annotation: a!
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: at::Tensor &
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: other
    type: const at::Tensor &
  - annotation: null
    default: 1
    dynamic_type: const at::Scalar &
    is_nullable: false
    name: weight
    type: const at::Scalar &
    kwarg_only: true
  method_of: [Type, Tensor]
  mode: native
  python_module: ""
  returns:
  - dynamic_type: at::Tensor
    name: self
    type: at::Tensor &
  inplace: true
  is_factory_method: false
  abstract: true
  device_guard: true
  with_gil: false
  deprecated: false
  has_math_kernel: false
- name: mix_out
  operator_name: mix
  overload_name: out
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::mix.out(Tensor self, Tensor other, *, Scalar weight=1, Tensor(a!) out) -> Tensor(a!)"
  arguments:
  - annotation: a!
    dynamic_type: at::Tensor
    is_nullable: false
    name: out
    type: at::Tensor &
    output: true
    allocate: true
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: other
    type: const at::Tensor &
  - annotation: null
    default: 1
    dynamic_type: const at::Scalar &
    is_nullable: false
    name: weight
    type: const at::Scalar &
    kwarg_only: true
  schema_order_cpp_signature: "at::Tensor & (const at::Tensor &, const at::Tensor &, const at::Scalar &, at::Tensor &)"
  schema_order_arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: other
    type: const at::Tensor &
  - annotation: null
    default: 1
    dynamic_type: const at::Scalar &
    is_nullable: false
    name: weight
    type: const at::Scalar &
    kwarg_only: true
  - annotation: a!
    dynamic_type: at::Tensor
    is_nullable: false
    name: out
    type: at::Tensor &
    output: true
    allocate: true
  method_of: [Type, namespace]
  mode: native
  python_module: ""
  returns:
  - dynamic_type: at::Tensor
    name: out
    type: at::Tensor &
  inplace: false
  is_factory_method: false
  abstract: true
  device_guard: true
  with_gil: false
  deprecated: false
  has_math_kernel: false
- name: peak
  operator_name: peak
  overload_name: ""
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::peak(Tensor self, int dim) -> (Tensor values, Tensor indices)"
  arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    dynamic_type: int64_t
    is_nullable: false
    name: dim
    type: int64_t
  schema_order_cpp_signature: "::std::tuple<at::Tensor,at::Tensor> (const at::Tensor &, int64_t)"
  schema_order_arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    dynamic_type: int64_t
    is_nullable: false
    name: dim
    type: int64_t
  method_of: [Type, namespace]
  mode: native
  python_module: ""
  returns:
  - dynamic_type: at::Tensor
    name: values
    type: at::Tensor
    field_name: values
  - dynamic_type: at::Tensor
    name: indices
    type: at::Tensor
    field_name: indices
  inplace: false
  is_factory_method: false
  abstract: true
  device_guard: true
  with_gil: false
  deprecated: false
  has_math_kernel: false
- name: peak_out
  operator_name: peak
  overload_name: out
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::peak.out(Tensor self, int dim, *, Tensor(a!) values, Tensor(b!) indices) -> (Tensor(a!) values, Tensor(b!) indices)"
  arguments:
  - annotation: a!
    dynamic_type: at::Tensor
    is_nullable: false
    name: values
    type: at::Tensor &
    output: true
    allocate: true
    field_name: values
  - annotation: b!
    dynamic_type: at::Tensor
    is_nullable: false
    name: indices
    type: at::Tensor &
    output: true
    allocate: true
    field_name: indices
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    dynamic_type: int64_t
    is_nullable: false
    name: dim
    type: int64_t
  schema_order_cpp_signature: "::std::tuple<at::Tensor &,at::Tensor &> (const at::Tensor &, int64_t, at::Tensor &, at::Tensor &)"
  schema_order_arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    dynamic_type: int64_t
    is_nullable: false
    name: dim
    type: int64_t
  - annotation: a!
    dynamic_type: at::Tensor
    is_nullable: false
    name: values
    type: at::Tensor &
    output: true
    allocate: true
    field_name: values
  - annotation: b!
    dynamic_type: at::Tensor
    is_nullable: false
    name: indices
    type: at::Tensor &
    output: true
    allocate: true
    field_name: indices
  method_of: [Type, namespace]
  mode: native
  python_module: ""
  returns:
  - dynamic_type: at::Tensor
    name: values
    type: at::Tensor &
    field_name: values
  - dynamic_type: at::Tensor
    name: indices
    type: at::Tensor &
    field_name: indices
  inplace: false
  is_factory_method: false
  abstract: true
  device_guard: true
  with_gil: false
  deprecated: false
  has_math_kernel: false
