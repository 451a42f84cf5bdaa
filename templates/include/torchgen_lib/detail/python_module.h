#pragma once
// What connects a shared library with its Python module. None of it needs Python's headers, or a process with Python.

#include <torch/headeronly/version.h>
#include <torchgen_lib/detail/replaceable.h>
#include <torchgen_lib/detail/run_module.h>

// Each source that defines operators has these, and the linker keeps one copy.
#define TORCHGEN_LIB_FOR_PYTHON __attribute__((weak, visibility("default")))

extern "C" {

// The module looks for this text in the shared library before it loads it.
TORCHGEN_LIB_FOR_PYTHON char torchgen_lib_built_for[] = "torchgen_lib: built for " TORCH_VERSION;

bool torchgen_lib_withdraw(const char* op, const char* key) noexcept;
TORCHGEN_LIB_FOR_PYTHON bool torchgen_lib_withdraw(const char* op, const char* key) noexcept {
  return torchgen_lib::ReplaceableBlock::withdraw(op, key);
}

void torchgen_lib_restore(const char* op) noexcept;
TORCHGEN_LIB_FOR_PYTHON void torchgen_lib_restore(const char* op) noexcept {
  torchgen_lib::ReplaceableBlock::restore(op);
}

} // extern "C"

#undef TORCHGEN_LIB_FOR_PYTHON
