// The CUDA kernel is left out, so that the report lists it as not found.
#include "ops_native.h"

namespace myops::native {

static at::Tensor reversed_indices(int64_t size) {
  return at::arange(size - 1, -1, -1);
}

at::Tensor mirror_cpu(const at::Tensor& self, int64_t dim) {
  return at::index_select(self, dim, reversed_indices(self.size(dim)));
}

} // namespace myops::native
