- name: first_row
  operator_name: first_row
  overload_name: ""
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::first_row(Tensor(a) self) -> Tensor(a)"
  arguments:
  - annotation: a
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  schema_order_cpp_signature: "at::Tensor (const at::Tensor &)"
  schema_order_arguments:
  - annotation: a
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
  abstract: false
  device_guard: true
  with_gil: false
  deprecated: false
  has_math_kernel: true
- name: rows
  operator_name: rows
  overload_name: ""
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::rows(Tensor(a -> *) self, int dim=0) -> Tensor(a)[]"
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
- name: rows_copy
  operator_name: rows_copy
  overload_name: ""
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::rows_copy(Tensor self, int dim=0) -> Tensor[]"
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
- name: window
  operator_name: window
  overload_name: ""
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::window(Tensor(a) self, int dim, SymInt[] size) -> Tensor(a)"
  arguments:
  - annotation: a
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    dynamic_type: int64_t
    is_nullable: false
    name: dim
    type: int64_t
  - annotation: null
    dynamic_type: at::IntArrayRef
    is_nullable: false
    name: size
    type: at::IntArrayRef
  schema_order_cpp_signature: "at::Tensor (const at::Tensor &, int64_t, at::IntArrayRef)"
  schema_order_arguments:
  - annotation: a
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    dynamic_type: int64_t
    is_nullable: false
    name: dim
    type: int64_t
  - annotation: null
    dynamic_type: at::IntArrayRef
    is_nullable: false
    name: size
    type: at::IntArrayRef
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
- name: window_
  operator_name: window_
  overload_name: ""
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::window_(Tensor(a!) self, int dim, SymInt[] size) -> Tensor(a!)"
  arguments:
  - annotation: a!
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: at::Tensor &
  - annotation: null
    dynamic_type: int64_t
    is_nullable: false
    name: dim
    type: int64_t
  - annotation: null
    dynamic_type: at::IntArrayRef
    is_nullable: false
    name: size
    type: at::IntArrayRef
  schema_order_cpp_signature: "at::Tensor & (at::Tensor &, int64_t, at::IntArrayRef)"
  schema_order_arguments:
  - annotation: a!
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: at::Tensor &
  - annotation: null
    dynamic_type: int64_t
    is_nullable: false
    name: dim
    type: int64_t
  - annotation: null
    dynamic_type: at::IntArrayRef
    is_nullable: false
    name: size
    type: at::IntArrayRef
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
- name: window_copy
  operator_name: window_copy
  overload_name: ""
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::window_copy(Tensor self, int dim, SymInt[] size) -> Tensor"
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
  - annotation: null
    dynamic_type: at::IntArrayRef
    is_nullable: false
    name: size
    type: at::IntArrayRef
  schema_order_cpp_signature: "at::Tensor (const at::Tensor &, int64_t, at::IntArrayRef)"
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
  - annotation: null
    dynamic_type: at::IntArrayRef
    is_nullable: false
    name: size
    type: at::IntArrayRef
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
- name: window_copy_out
  operator_name: window_copy
  overload_name: out
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::window_copy.out(Tensor self, int dim, SymInt[] size, *, Tensor(a!) out) -> Tensor(a!)"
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
    dynamic_type: int64_t
    is_nullable: false
    name: dim
    type: int64_t
  - annotation: null
    dynamic_type: at::IntArrayRef
    is_nullable: false
    name: size
    type: at::IntArrayRef
  schema_order_cpp_signature: "at::Tensor & (const at::Tensor &, int64_t, at::IntArrayRef, at::Tensor &)"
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
  - annotation: null
    dynamic_type: at::IntArrayRef
    is_nullable: false
    name: size
    type: at::IntArrayRef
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
  device_guard: false
  with_gil: false
  deprecated: false
  has_math_kernel: false
