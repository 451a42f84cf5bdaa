// Runs wrappers of ATen mode. The wheel has no runtime for that mode, so this file stands in for its registry.

#include <iostream>
#include <map>

#include <ATen/ops/arange.h>
#include <ATen/ops/empty.h>
#include <executorch/runtime/kernel/operator_registry.h>

#include "Functions.h"

namespace runtime = executorch::ET_RUNTIME_NAMESPACE;
using executorch::runtime::BoxedEvalueList;
using executorch::runtime::Error;
using executorch::runtime::EValue;

namespace {

auto& registry() {
  static std::map<std::string, runtime::OpFunction> kernels;
  return kernels;
}

// Prints the error, and the values from the place `first` on.
void call(const char* name, size_t first, std::vector<EValue> values) {
  std::vector<EValue*> stack;
  for (EValue& value : values) stack.push_back(&value);
  runtime::KernelRuntimeContext context;
  registry().at(name)(context, {stack.data(), stack.size()});
  std::cout << name << " error " << static_cast<int>(context.failure_state()) << ":";
  for (size_t i = first; i < values.size(); ++i) {
    if (values[i].isInt()) std::cout << " " << values[i].toInt();
    else std::cout << " " << values[i].toTensor().sum().item<double>();
  }
  std::cout << std::endl;
}

} // namespace

Error runtime::register_kernels(const executorch::runtime::Span<const Kernel> kernels) {
  for (const Kernel& kernel : kernels) registry()[kernel.name_] = kernel.op_;
  return Error::Ok;
}

void executorch::runtime::runtime_abort() { std::abort(); }

namespace mine::native {

std::tuple<at::Tensor, c10::SymInt> scale(const at::Tensor& self, int64_t factor) {
  return {self.mul(factor), factor + 1};
}

} // namespace mine::native

int main() {
  const at::Tensor x = at::arange(4, at::kFloat), out = at::empty({4});
  EValue zero(int64_t{0}), two(int64_t{2}), *boxed[] = {&zero};
  int64_t item;
  BoxedEvalueList<int64_t> dims(boxed, &item, 1);

  std::cout << registry().size() << " kernels" << std::endl;
  call("aten::add.out", 3, {x, x, two, out, out});
  call("aten::add.out", 5, {x, at::empty({3}), two, out, out});
  call("aten::sum.IntList_out", 4, {x, &dims, true, {}, at::empty({1}), zero});
  call("aten::sym_size.int", 2, {x, zero, {}});
  call("mine::scale", 2, {x, two, {}, {}});
}
