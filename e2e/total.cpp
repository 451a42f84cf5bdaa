#include "ops_native.h"

at::Tensor myops::native::total_cpu(const at::Tensor& self) {
  return self.sum();
}
