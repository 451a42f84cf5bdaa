operators:
  aten::mix.out: {}
  aten::twist.out: {}
et_kernel_metadata:
  # Float matrices: self, out, and the result.
  aten::twist.out: ["v1/6;0,1|6;0,1|6;0,1"]
