// ${generated_comment}
#define TORCH_ASSERT_ONLY_METHOD_OPERATORS
#include <torch/library.h>

TORCH_LIBRARY_FRAGMENT(${namespace}, m) {
  ${definitions}
}
