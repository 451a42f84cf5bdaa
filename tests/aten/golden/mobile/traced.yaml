operators:
  aten::twist.out: {is_root_operator: true, include_all_overloads: false}
  aten::check: {is_root_operator: true, include_all_overloads: false}
  aten::inner: {is_root_operator: false, include_all_overloads: false}
kernel_metadata:
  twist_cpu: [Float, Long]
custom_classes: [Conv2dPackedParamsBase]
build_features: []
