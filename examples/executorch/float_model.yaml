operators:
  aten::add.out: {}
  aten::mm.out: {}
  aten::relu.out: {}
et_kernel_metadata:
  # Float matrices: self, other, out, and the result.
  aten::add.out: ["v1/6;0,1|6;0,1|6;0,1|6;0,1"]
