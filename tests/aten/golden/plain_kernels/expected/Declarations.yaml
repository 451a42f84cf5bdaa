- name: halve_all_
  operator_name: halve_all_
  overload_name: ""
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::halve_all_(Tensor(a!)[] self) -> ()"
  arguments:
  - annotation: a!
    dynamic_type: at::TensorList
    is_nullable: false
    name: self
    type: at::TensorList
  schema_order_cpp_signature: "void (at::TensorList)"
  schema_order_arguments:
  - annotation: a!
    dynamic_type: at::TensorList
    is_nullable: false
    name: self
    type: at::TensorList
  method_of: [Type, namespace]
  mode: native
  python_module: ""
  returns: []
  inplace: true
  is_factory_method: false
  abstract: true
  device_guard: true
  with_gil: false
  deprecated: false
  has_math_kernel: false
- name: halve_all_out
  operator_name: halve_all
  overload_name: out
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::halve_all.out(Tensor[] self, *, Tensor(a!)[] out) -> ()"
  arguments:
  - annotation: a!
    dynamic_type: at::TensorList
    is_nullable: false
    name: out
    type: at::TensorList
    output: true
    allocate: true
  - annotation: null
    dynamic_type: at::TensorList
    is_nullable: false
    name: self
    type: at::TensorList
  schema_order_cpp_signature: "void (at::TensorList, at::TensorList)"
  schema_order_arguments:
  - annotation: null
    dynamic_type: at::TensorList
    is_nullable: false
    name: self
    type: at::TensorList
  - annotation: a!
    dynamic_type: at::TensorList
    is_nullable: false
    name: out
    type: at::TensorList
    output: true
    allocate: true
  method_of: [Type, namespace]
  mode: native
  python_module: ""
  returns: []
  inplace: false
  is_factory_method: false
  abstract: true
  device_guard: false
  with_gil: false
  deprecated: false
  has_math_kernel: false
- name: halve_all
  operator_name: halve_all
  overload_name: ""
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::halve_all(Tensor[] self) -> Tensor[] self_out"
  arguments:
  - annotation: null
    dynamic_type: at::TensorList
    is_nullable: false
    name: self
    type: at::TensorList
  schema_order_cpp_signature: "::std::vector<at::Tensor> (at::TensorList)"
  schema_order_arguments:
  - annotation: null
    dynamic_type: at::TensorList
    is_nullable: false
    name: self
    type: at::TensorList
  method_of: [Type, namespace]
  mode: native
  python_module: ""
  returns:
  - dynamic_type: at::TensorList
    name: self_out
    type: ::std::vector<at::Tensor>
    field_name: self_out
  inplace: false
  is_factory_method: false
  abstract: true
  device_guard: false
  with_gil: false
  deprecated: false
  has_math_kernel: false
- name: is_flat
  operator_name: is_flat
  overload_name: ""
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::is_flat(Tensor self, float? tolerance=None) -> bool"
  arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    default: ::std::nullopt
    dynamic_type: double
    is_nullable: true
    name: tolerance
    type: ::std::optional<double>
  schema_order_cpp_signature: "bool (const at::Tensor &, ::std::optional<double>)"
  schema_order_arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    default: ::std::nullopt
    dynamic_type: double
    is_nullable: true
    name: tolerance
    type: ::std::optional<double>
  method_of: [Type, namespace]
  mode: native
  python_module: nn
  returns:
  - dynamic_type: bool
    name: result
    type: bool
  inplace: false
  is_factory_method: false
  abstract: false
  device_guard: true
  with_gil: false
  deprecated: false
  has_math_kernel: true
- name: jitter_
  operator_name: jitter_
  overload_name: ""
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::jitter_(Tensor(a!) self, float spread=0.5, *, Generator? generator=None) -> Tensor(a!)"
  arguments:
  - annotation: a!
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: at::Tensor &
  - annotation: null
    default: 0.5
    dynamic_type: double
    is_nullable: false
    name: spread
    type: double
  - annotation: null
    default: ::std::nullopt
    dynamic_type: at::Generator
    is_nullable: true
    name: generator
    type: ::std::optional<at::Generator>
    kwarg_only: true
  schema_order_cpp_signature: "at::Tensor & (at::Tensor &, double, ::std::optional<at::Generator>)"
  schema_order_arguments:
  - annotation: a!
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: at::Tensor &
  - annotation: null
    default: 0.5
    dynamic_type: double
    is_nullable: false
    name: spread
    type: double
  - annotation: null
    default: ::std::nullopt
    dynamic_type: at::Generator
    is_nullable: true
    name: generator
    type: ::std::optional<at::Generator>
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
  device_guard: false
  with_gil: false
  deprecated: false
  has_math_kernel: false
- name: jitter_out
  operator_name: jitter
  overload_name: out
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::jitter.out(Tensor self, float spread=0.5, *, Generator? generator=None, Tensor(a!) out) -> Tensor(a!)"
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
    default: 0.5
    dynamic_type: double
    is_nullable: false
    name: spread
    type: double
  - annotation: null
    default: ::std::nullopt
    dynamic_type: at::Generator
    is_nullable: true
    name: generator
    type: ::std::optional<at::Generator>
    kwarg_only: true
  schema_order_cpp_signature: "at::Tensor & (const at::Tensor &, double, ::std::optional<at::Generator>, at::Tensor &)"
  schema_order_arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    default: 0.5
    dynamic_type: double
    is_nullable: false
    name: spread
    type: double
  - annotation: null
    default: ::std::nullopt
    dynamic_type: at::Generator
    is_nullable: true
    name: generator
    type: ::std::optional<at::Generator>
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
  device_guard: false
  with_gil: false
  deprecated: false
  has_math_kernel: false
- name: jitter
  operator_name: jitter
  overload_name: ""
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::jitter(Tensor self, float spread=0.5, *, Generator? generator=None) -> Tensor"
  arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    default: 0.5
    dynamic_type: double
    is_nullable: false
    name: spread
    type: double
  - annotation: null
    default: ::std::nullopt
    dynamic_type: at::Generator
    is_nullable: true
    name: generator
    type: ::std::optional<at::Generator>
    kwarg_only: true
  schema_order_cpp_signature: "at::Tensor (const at::Tensor &, double, ::std::optional<at::Generator>)"
  schema_order_arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    default: 0.5
    dynamic_type: double
    is_nullable: false
    name: spread
    type: double
  - annotation: null
    default: ::std::nullopt
    dynamic_type: at::Generator
    is_nullable: true
    name: generator
    type: ::std::optional<at::Generator>
    kwarg_only: true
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
  device_guard: false
  with_gil: false
  deprecated: false
  has_math_kernel: false
- name: ramp
  operator_name: ramp
  overload_name: ""
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::ramp(SymInt size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor"
  arguments:
  - annotation: null
    dynamic_type: int64_t
    is_nullable: false
    name: size
    type: int64_t
  - annotation: null
    default: "{}"
    dynamic_type: at::TensorOptions
    is_nullable: false
    name: options
    type: at::TensorOptions
    kwarg_only: true
  schema_order_cpp_signature: "at::Tensor (int64_t, ::std::optional<at::ScalarType>, ::std::optional<at::Layout>, ::std::optional<at::Device>, ::std::optional<bool>)"
  schema_order_arguments:
  - annotation: null
    dynamic_type: int64_t
    is_nullable: false
    name: size
    type: int64_t
  - annotation: null
    default: ::std::nullopt
    dynamic_type: at::ScalarType
    is_nullable: true
    name: dtype
    type: ::std::optional<at::ScalarType>
    kwarg_only: true
  - annotation: null
    default: ::std::nullopt
    dynamic_type: at::Layout
    is_nullable: true
    name: layout
    type: ::std::optional<at::Layout>
    kwarg_only: true
  - annotation: null
    default: ::std::nullopt
    dynamic_type: at::Device
    is_nullable: true
    name: device
    type: ::std::optional<at::Device>
    kwarg_only: true
  - annotation: null
    default: ::std::nullopt
    dynamic_type: bool
    is_nullable: true
    name: pin_memory
    type: ::std::optional<bool>
    kwarg_only: true
  method_of: [Type, namespace]
  mode: native
  python_module: ""
  returns:
  - dynamic_type: at::Tensor
    name: result
    type: at::Tensor
  inplace: false
  is_factory_method: true
  abstract: true
  device_guard: true
  with_gil: false
  deprecated: false
  has_math_kernel: false
- name: ramp_out
  operator_name: ramp
  overload_name: out
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::ramp.out(SymInt size, *, Tensor(a!) out) -> Tensor(a!)"
  arguments:
  - annotation: a!
    dynamic_type: at::Tensor
    is_nullable: false
    name: out
    type: at::Tensor &
    output: true
    allocate: true
  - annotation: null
    dynamic_type: int64_t
    is_nullable: false
    name: size
    type: int64_t
  schema_order_cpp_signature: "at::Tensor & (int64_t, at::Tensor &)"
  schema_order_arguments:
  - annotation: null
    dynamic_type: int64_t
    is_nullable: false
    name: size
    type: int64_t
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
- name: ramp_to
  operator_name: ramp_to
  overload_name: ""
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::ramp_to(Tensor end, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor"
  arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: end
    type: const at::Tensor &
  - annotation: null
    default: "{}"
    dynamic_type: at::TensorOptions
    is_nullable: false
    name: options
    type: at::TensorOptions
    kwarg_only: true
  schema_order_cpp_signature: "at::Tensor (const at::Tensor &, ::std::optional<at::ScalarType>, ::std::optional<at::Layout>, ::std::optional<at::Device>, ::std::optional<bool>)"
  schema_order_arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: end
    type: const at::Tensor &
  - annotation: null
    default: ::std::nullopt
    dynamic_type: at::ScalarType
    is_nullable: true
    name: dtype
    type: ::std::optional<at::ScalarType>
    kwarg_only: true
  - annotation: null
    default: ::std::nullopt
    dynamic_type: at::Layout
    is_nullable: true
    name: layout
    type: ::std::optional<at::Layout>
    kwarg_only: true
  - annotation: null
    default: ::std::nullopt
    dynamic_type: at::Device
    is_nullable: true
    name: device
    type: ::std::optional<at::Device>
    kwarg_only: true
  - annotation: null
    default: ::std::nullopt
    dynamic_type: bool
    is_nullable: true
    name: pin_memory
    type: ::std::optional<bool>
    kwarg_only: true
  method_of: [Type, namespace]
  mode: native
  python_module: ""
  returns:
  - dynamic_type: at::Tensor
    name: result
    type: at::Tensor
  inplace: false
  is_factory_method: true
  abstract: true
  device_guard: true
  with_gil: false
  deprecated: false
  has_math_kernel: false
- name: smooth
  operator_name: smooth
  overload_name: ""
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::smooth(Tensor self, Tensor? mask=None, SymInt[2] window=3, str mode=\"mean\") -> Tensor"
  arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    default: "{}"
    dynamic_type: at::Tensor
    is_nullable: true
    name: mask
    type: "const ::std::optional<at::Tensor> &"
  - annotation: null
    default: 3
    dynamic_type: at::IntArrayRef
    is_nullable: false
    name: window
    type: at::IntArrayRef
    size: 2
  - annotation: null
    default: "\"mean\""
    dynamic_type: c10::string_view
    is_nullable: false
    name: mode
    type: c10::string_view
  schema_order_cpp_signature: "at::Tensor (const at::Tensor &, const ::std::optional<at::Tensor> &, at::IntArrayRef, c10::string_view)"
  schema_order_arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    default: "{}"
    dynamic_type: at::Tensor
    is_nullable: true
    name: mask
    type: "const ::std::optional<at::Tensor> &"
  - annotation: null
    default: 3
    dynamic_type: at::IntArrayRef
    is_nullable: false
    name: window
    type: at::IntArrayRef
    size: 2
  - annotation: null
    default: "\"mean\""
    dynamic_type: c10::string_view
    is_nullable: false
    name: mode
    type: c10::string_view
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
- name: smooth_out
  operator_name: smooth
  overload_name: out
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::smooth.out(Tensor self, Tensor? mask=None, SymInt[2] window=3, str mode=\"mean\", *, Tensor(a!) out) -> Tensor(a!)"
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
    default: "{}"
    dynamic_type: at::Tensor
    is_nullable: true
    name: mask
    type: "const ::std::optional<at::Tensor> &"
  - annotation: null
    default: 3
    dynamic_type: at::IntArrayRef
    is_nullable: false
    name: window
    type: at::IntArrayRef
    size: 2
  - annotation: null
    default: "\"mean\""
    dynamic_type: c10::string_view
    is_nullable: false
    name: mode
    type: c10::string_view
  schema_order_cpp_signature: "at::Tensor & (const at::Tensor &, const ::std::optional<at::Tensor> &, at::IntArrayRef, c10::string_view, at::Tensor &)"
  schema_order_arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    default: "{}"
    dynamic_type: at::Tensor
    is_nullable: true
    name: mask
    type: "const ::std::optional<at::Tensor> &"
  - annotation: null
    default: 3
    dynamic_type: at::IntArrayRef
    is_nullable: false
    name: window
    type: at::IntArrayRef
    size: 2
  - annotation: null
    default: "\"mean\""
    dynamic_type: c10::string_view
    is_nullable: false
    name: mode
    type: c10::string_view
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
- name: track
  operator_name: track
  overload_name: ""
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::track(Tensor self, Tensor(a!) total, Tensor(b!)? seen) -> Tensor"
  arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: a!
    dynamic_type: at::Tensor
    is_nullable: false
    name: total
    type: at::Tensor &
  - annotation: b!
    dynamic_type: at::Tensor
    is_nullable: true
    name: seen
    type: "const ::std::optional<at::Tensor> &"
  schema_order_cpp_signature: "at::Tensor (const at::Tensor &, at::Tensor &, const ::std::optional<at::Tensor> &)"
  schema_order_arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: a!
    dynamic_type: at::Tensor
    is_nullable: false
    name: total
    type: at::Tensor &
  - annotation: b!
    dynamic_type: at::Tensor
    is_nullable: true
    name: seen
    type: "const ::std::optional<at::Tensor> &"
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
- name: track_out
  operator_name: track
  overload_name: out
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::track.out(Tensor self, Tensor(a!) total, Tensor(b!)? seen, *, Tensor(c!) out) -> Tensor(c!)"
  arguments:
  - annotation: c!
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
  - annotation: a!
    dynamic_type: at::Tensor
    is_nullable: false
    name: total
    type: at::Tensor &
  - annotation: b!
    dynamic_type: at::Tensor
    is_nullable: true
    name: seen
    type: "const ::std::optional<at::Tensor> &"
  schema_order_cpp_signature: "at::Tensor & (const at::Tensor &, at::Tensor &, const ::std::optional<at::Tensor> &, at::Tensor &)"
  schema_order_arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: a!
    dynamic_type: at::Tensor
    is_nullable: false
    name: total
    type: at::Tensor &
  - annotation: b!
    dynamic_type: at::Tensor
    is_nullable: true
    name: seen
    type: "const ::std::optional<at::Tensor> &"
  - annotation: c!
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
- name: track_functional
  operator_name: track_functional
  overload_name: ""
  manual_kernel_registration: false
  category_override: ""
  schema_string: "aten::track_functional(Tensor self, Tensor total, Tensor? seen) -> (Tensor, Tensor total_out, Tensor? seen_out)"
  arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: total
    type: const at::Tensor &
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: true
    name: seen
    type: "const ::std::optional<at::Tensor> &"
  schema_order_cpp_signature: "::std::tuple<at::Tensor,at::Tensor,::std::optional<at::Tensor>> (const at::Tensor &, const at::Tensor &, const ::std::optional<at::Tensor> &)"
  schema_order_arguments:
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: self
    type: const at::Tensor &
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: false
    name: total
    type: const at::Tensor &
  - annotation: null
    dynamic_type: at::Tensor
    is_nullable: true
    name: seen
    type: "const ::std::optional<at::Tensor> &"
  method_of: [Type, namespace]
  mode: native
  python_module: ""
  returns:
  - dynamic_type: at::Tensor
    name: result0
    type: at::Tensor
  - dynamic_type: at::Tensor
    name: total_out
    type: at::Tensor
    field_name: total_out
  - dynamic_type: at::Tensor
    name: seen_out
    type: ::std::optional<at::Tensor>
    field_name: seen_out
  inplace: false
  is_factory_method: false
  abstract: true
  device_guard: false
  with_gil: false
  deprecated: false
  has_math_kernel: false
