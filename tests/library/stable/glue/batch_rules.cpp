#include <torchgen_lib/vmap.h>

#include "ops_native.h"

std::tuple<at::Tensor, std::optional<int64_t>> myops::native::product_batched(
    const at::Tensor& a, std::optional<int64_t> a_bdim, const at::Tensor& b, std::optional<int64_t> b_bdim) {
  TORCH_CHECK(!b_bdim, "this batch rule takes a batch of only the first matrix");
  const auto batch = torchgen_lib::batch_first(a, a_bdim);
  return {myops::product(batch.flatten(0, 1), b).unflatten(0, {batch.size(0), -1}), 0};
}
