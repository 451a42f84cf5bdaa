#ifndef TORCHGEN_LIB_LAZY_TORCHSCRIPT
#define TORCHGEN_LIB_LAZY_TORCHSCRIPT
namespace torchgen_lib::lazy {

// The call of the TorchScript operator that a node stands for.
class TsCall {
 public:
  TsCall(const torch::lazy::Node& node, torch::lazy::TSLoweringContext& context) : node_(node), context_(context) {}

  // Null, which TorchScript takes for None, if the operand is absent.
  torch::jit::Value* next_operand(bool is_present) {
    return is_present ? context_.GetOutputOp(node_.operand(next_++)) : nullptr;
  }

  torch::lazy::TSOpVector lower(const std::shared_ptr<torch::jit::GraphFunction>& function) const {
    auto results = torch::lazy::LowerTSBuiltin(function, node_.op().op, positional, keyword);
    TORCH_CHECK(results.size() == node_.num_outputs(), node_.ToString(), " lowered to ", results.size(), " results");
    return results;
  }

  std::vector<torch::jit::NamedValue> positional;
  std::vector<torch::jit::NamedValue> keyword;

 private:
  const torch::lazy::Node& node_;
  torch::lazy::TSLoweringContext& context_;
  std::size_t next_ = 0;
};

} // namespace torchgen_lib::lazy
#endif
