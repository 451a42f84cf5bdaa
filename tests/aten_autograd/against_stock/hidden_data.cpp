// The one variable that the formulas read and the wheel hides. A jump stub serves only for a function.

namespace torch::autograd::generated::details {

const char* kCudnnDoubleBackwardMsg = "cuDNN's RNN has no second gradient";

} // namespace torch::autograd::generated::details
