"""Changes what is generated for one operator."""

from torchgen_lib import GenTSLazyIR

TANH_GELU = """
TSOpVector Lower(std::shared_ptr<torch::jit::GraphFunction> function, TSLoweringContext* context) const override {
  return LowerTSBuiltin(function, op().op, {context->GetOutputOp(operand(0))}, {{"approximate", "tanh"}});
}
"""


class GenMyIR(GenTSLazyIR):
    """Stands for a device that has only the tanh form of GELU."""

    def lowering_function(self, schema):
        return TANH_GELU if schema.aten_name == "gelu" else super().lowering_function(schema)
