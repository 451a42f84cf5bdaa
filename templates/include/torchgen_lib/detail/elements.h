#pragma once
// What passes between a ufunc's kernel and its CPU loops. The loops are compiled several times, and again after each
// edit of the ufunc, so they know nothing of tensors.

#include <cstdint>

namespace torchgen_lib::cpu_loops {

// A matrix of each operand, as TensorIterator gives them. The output comes first.
struct Matrices {
  char** data;
  const int64_t* strides; // In bytes: every operand's between columns, and then every one's between rows.
  int64_t columns;
  int64_t rows;
};

// The elements of one call.
class Elements {
 public:
  using Loop = void (*)(const void* state, const Matrices& matrices);

  // Cuts the elements into matrices, and calls `loop` with each, in several threads if there are many.
  virtual void run(Loop loop, const void* state) const = 0;

 protected:
  ~Elements() = default;
};

} // namespace torchgen_lib::cpu_loops
