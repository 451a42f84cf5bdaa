// `runner MODEL.pte` reads the bytes of the model's one input, and writes those of its output.
// With no argument, it lists the registered kernels.

#include <cstdio>
#include <vector>

#include <executorch/extension/module/module.h>
#include <executorch/extension/tensor/tensor_ptr.h>
#include <executorch/runtime/kernel/operator_registry.h>
#include <executorch/runtime/platform/runtime.h>

namespace {

int list_kernels() {
  for (const auto& kernel : executorch::runtime::get_registered_kernels()) {
    std::printf("%s %s\n", kernel.name_, kernel.kernel_key_.is_fallback() ? "default" : kernel.kernel_key_.data());
  }
  return 0;
}

int fail(const char* message) {
  std::fprintf(stderr, "%s\n", message);
  return 1;
}

int run(const char* path) {
  executorch::extension::Module module(path);
  const auto method = module.method_meta("forward");
  if (!method.ok()) return fail("cannot read the program");
  const auto expected = method->input_tensor_meta(0);
  if (!expected.ok()) return fail("the model takes no tensor");

  std::vector<uint8_t> bytes(expected->nbytes());
  if (std::fread(bytes.data(), 1, bytes.size(), stdin) != bytes.size()) return fail("the input is too short");
  const std::vector<int> sizes(expected->sizes().begin(), expected->sizes().end());
  const auto input = executorch::extension::make_tensor_ptr(sizes, std::move(bytes), expected->scalar_type());

  const auto outputs = module.forward(input);
  if (!outputs.ok()) return fail("cannot run the model");
  const auto& output = outputs->at(0).toTensor();
  std::fwrite(output.const_data_ptr(), 1, output.nbytes(), stdout);
  return 0;
}

} // namespace

int main(int argc, char** argv) {
  executorch::runtime::runtime_init();
  return argc > 1 ? run(argv[1]) : list_kernels();
}
