#include <ATen/native/TypeProperties.h>
#include <torchgen_lib/vmap.h>

#include "pad_stack_formulas.h"
#include "pad_stack_native.h"

using at::Tensor;

namespace {

c10::SymDimVector prepended(c10::SymInt first, c10::SymIntArrayRef rest) {
  c10::SymDimVector sizes{std::move(first)};
  sizes.append(rest.begin(), rest.end());
  return sizes;
}

}  // namespace

// It only calls other operators and keeps sizes symbolic, so it serves every device, and torch.compile too.
Tensor myops::native::pad_stack_symint(at::TensorList tensors, c10::SymIntArrayRef size, std::string_view side) {
  TORCH_CHECK(!tensors.empty(), "pad_stack: there are no tensors");
  TORCH_CHECK(side == "left" || side == "right", "pad_stack: side must be 'left' or 'right', not '", side, "'");
  const auto count = static_cast<int64_t>(tensors.size());
  Tensor result = tensors[0].new_zeros_symint(prepended(count, size), at::native::result_type(tensors));
  for (int64_t i = 0; i < count; ++i) {
    const auto sizes = tensors[i].sym_sizes();
    TORCH_CHECK(std::equal(sizes.begin(), sizes.end(), size.begin(), size.end(), std::less_equal()),
                "pad_stack: the shape ", sizes, " does not fit in ", size);
    unpadded(result[i], sizes, side).copy_(tensors[i]);
  }
  return result;
}

// The batch is one more dimension of each tensor, which needs no padding.
std::tuple<Tensor, std::optional<int64_t>> myops::native::pad_stack_batched(at::TensorList tensors,
                                                                            c10::SymIntArrayRef size,
                                                                            std::string_view side) {
  std::vector<Tensor> batches;
  for (const Tensor& tensor : tensors) {
    const auto [value, bdim] = torchgen_lib::unbatch(tensor);
    batches.push_back(torchgen_lib::batch_first(value, bdim));
  }
  return {myops::pad_stack_symint(batches, prepended(torchgen_lib::batch_size(), size), side), 1};
}
