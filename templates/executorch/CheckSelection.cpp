// ${generated_comment}
// Link this with a program's kernel libraries. It fails unless the runtime has a kernel for each selected operator.

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <string_view>
#include <vector>

#include <executorch/runtime/kernel/operator_registry.h>
#include <executorch/runtime/platform/runtime.h>

namespace torch::executor {
${declarations}
} // namespace torch::executor

namespace {

namespace runtime = ::executorch::ET_RUNTIME_NAMESPACE;

struct Selected {
  const char* place;
  const char* name;
  bool any_overload;
  // The dtypes and dimension orders of a call, or null if any kernel will do.
  const char* key;
};

const Selected selection[] = {
    ${rows}
};

bool has_name(const runtime::Kernel& kernel, const Selected& wanted) {
  const std::string_view name = kernel.name_;
  return (wanted.any_overload ? name.substr(0, name.find('.')) : name) == wanted.name;
}

bool has_key(const runtime::Kernel& kernel, const Selected& wanted) {
  return !wanted.key || kernel.kernel_key_.is_fallback() || std::string_view(kernel.kernel_key_.data()) == wanted.key;
}

size_t edit_distance(std::string_view first, std::string_view second) {
  std::vector<size_t> row(second.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : first) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (letter != second[i - 1]);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

// Returns whether the operator has a kernel, and prints a fault if not.
bool check(const Selected& wanted) {
  const auto kernels = runtime::get_registered_kernels();
  bool is_registered = false;
  for (const auto& kernel : kernels) {
    if (has_name(kernel, wanted) && has_key(kernel, wanted)) {
      return true;
    }
    is_registered |= has_name(kernel, wanted);
  }
  std::fprintf(stderr, "%s: error: no linked library has a kernel for '%s'", wanted.place, wanted.name);
  if (is_registered) {
    std::fprintf(stderr, " with %s\nhelp: add a kernel for that key, or one with `arg_meta: null`\n", wanted.key);
    return false;
  }
  std::fprintf(stderr, "\nhelp: link a library that has one and selects it");
  const auto nearest = std::min_element(kernels.begin(), kernels.end(), [&](const auto& first, const auto& second) {
    return edit_distance(first.name_, wanted.name) < edit_distance(second.name_, wanted.name);
  });
  if (nearest != kernels.end()) {
    std::fprintf(stderr, "; the nearest that is registered is '%s'", nearest->name_);
  }
  std::fprintf(stderr, "\n");
  return false;
}

[[maybe_unused]] bool succeeded(::executorch::runtime::Error error, const char* function) {
  if (error != ::executorch::runtime::Error::Ok) {
    std::fprintf(stderr, "error: %s failed with error %u\n", function, static_cast<unsigned>(error));
  }
  return error == ::executorch::runtime::Error::Ok;
}

} // namespace

int main() {
  ::executorch::runtime::runtime_init();
  bool passes = true;
  ${registrations}
  for (const auto& wanted : selection) {
    passes &= check(wanted);
  }
  return passes ? 0 : 1;
}
