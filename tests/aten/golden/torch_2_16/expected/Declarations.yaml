- name: tally
  operator_name: tally
  overload_name: ""
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::tally(Tensor self, str mode) -> Tensor"
  arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    dynamic_type: ::std::string_view
    is_nullable: false
    name: mode
    type: ::std::string_view
  schema_order_cpp_signature: "at::Tensor (const at::Tensor &, ::std::string_view)"
  schema_order_arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    dynamic_type: ::std::string_view
    is_nullable: false
    name: mode
    type: ::std::string_view
  method_of: [Type, namespace]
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
- name: twist
  operator_name: twist
  overload_name: ""
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::twist(Tensor self) -> Tensor"
  arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  schema_order_cpp_signature: "at::Tensor (const at::Tensor &)"
  schema_order_arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  method_of: [Type, namespace]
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
- name: twist_out
  operator_name: twist
  overload_name: out
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::twist.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"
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
  schema_order_cpp_signature: "at::Tensor & (const at::Tensor &, at::Tensor &)"
  schema_order_arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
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
- name: unbind
  operator_name: unbind
  overload_name: int
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::unbind.int(Tensor(a -> *) self, int dim=0) -> Tensor(a)[]"
  arguments:
  - annotation: a -> *
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    default: 0
    dynamic_type: int64_t
    is_nullable: false
    name: dim
    type: int64_t
  schema_order_cpp_signature: "::std::vector<at::Tensor> (const at::Tensor &, int64_t)"
  schema_order_arguments:
  - annotation: a -> *
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    default: 0
    dynamic_type: int64_t
    is_nullable: false
    name: dim
    type: int64_t
  method_of: [Type, namespace]
  mode: native
  python_module: ""
  returns:
  - dynamic_type: at::TensorList
    name: result
    type: ::std::vector<at::Tensor>
  inplace: false
  is_factory_method: false
  abstract: true
  device_guard: true
  with_gil: false
  deprecated: false
  has_math_kernel: false
- name: unbind_copy
  operator_name: unbind_copy
  overload_name: int
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::unbind_copy.int(Tensor self, int dim=0) -> Tensor[]"
  arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    default: 0
    dynamic_type: int64_t
    is_nullable: false
    name: dim
    type: int64_t
  schema_order_cpp_signature: "::std::vector<at::Tensor> (const at::Tensor &, int64_t)"
  schema_order_arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    default: 0
    dynamic_type: int64_t
    is_nullable: false
    name: dim
    type: int64_t
  method_of: [Type, namespace]
  mode: native
  python_module: ""
  returns:
  - dynamic_type: at::TensorList
    name: result
    type: ::std::vector<at::Tensor>
  inplace: false
  is_factory_method: false
  abstract: true
  device_guard: true
  with_gil: false
  deprecated: false
  has_math_kernel: false
