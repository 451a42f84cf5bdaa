#pragma once
// What formulas need that have only variables, operators and methods.
//
// <ATen/TensorOperators.h> would more than double their compile's time with the headers that it includes, so the
// operators are here again. These are templates, and so give way to ATen's in a source that has both.

#include <ATen/core/Tensor.h>
#include <ATen/ops/empty_like_ops.h>
#include <torchgen_lib/detail/formula_values.h>

namespace torchgen_lib::formulas {

inline at::Tensor filled_like(const at::Tensor& tensor, const at::Scalar& number) {
  return at::_ops::empty_like::call(tensor, {}, {}, {}, {}, at::MemoryFormat::Preserve).fill_(number);
}

// `number_first` is the result of `number SYMBOL tensor`.
#define TORCHGEN_LIB_OPERATOR(SYMBOL, method, number_first)                        \
  template <class = void>                                                          \
  at::Tensor operator SYMBOL(const at::Tensor& tensor, const at::Tensor& other) {  \
    return tensor.method(other);                                                   \
  }                                                                                \
  template <class = void>                                                          \
  at::Tensor operator SYMBOL(const at::Tensor& tensor, const at::Scalar& number) { \
    return tensor.method(number);                                                  \
  }                                                                                \
  template <class = void>                                                          \
  at::Tensor operator SYMBOL(const at::Scalar& number, const at::Tensor& tensor) { \
    return number_first;                                                           \
  }

TORCHGEN_LIB_OPERATOR(==, eq, tensor.eq(number))
TORCHGEN_LIB_OPERATOR(!=, ne, tensor.ne(number))
TORCHGEN_LIB_OPERATOR(+, add, tensor.add(number))
TORCHGEN_LIB_OPERATOR(*, mul, tensor.mul(number))
TORCHGEN_LIB_OPERATOR(&, bitwise_and, tensor.bitwise_and(number))
TORCHGEN_LIB_OPERATOR(|, bitwise_or, tensor.bitwise_or(number))
TORCHGEN_LIB_OPERATOR(^, bitwise_xor, tensor.bitwise_xor(number))

TORCHGEN_LIB_OPERATOR(<, lt, tensor.gt(number))
TORCHGEN_LIB_OPERATOR(>, gt, tensor.lt(number))
TORCHGEN_LIB_OPERATOR(<=, le, tensor.ge(number))
TORCHGEN_LIB_OPERATOR(>=, ge, tensor.le(number))

TORCHGEN_LIB_OPERATOR(-, sub, filled_like(tensor, number).sub_(tensor))
TORCHGEN_LIB_OPERATOR(/, div, filled_like(tensor, number).div_(tensor))
TORCHGEN_LIB_OPERATOR(%, remainder, filled_like(tensor, number).remainder_(tensor))

#undef TORCHGEN_LIB_OPERATOR

} // namespace torchgen_lib::formulas

// An operator in the library's namespace hides these, but C++ also looks in the namespace of `Tensor`.
namespace at {
using torchgen_lib::formulas::operator==, torchgen_lib::formulas::operator!=;
using torchgen_lib::formulas::operator<, torchgen_lib::formulas::operator>;
using torchgen_lib::formulas::operator<=, torchgen_lib::formulas::operator>=;
using torchgen_lib::formulas::operator+, torchgen_lib::formulas::operator-;
using torchgen_lib::formulas::operator*, torchgen_lib::formulas::operator/, torchgen_lib::formulas::operator%;
using torchgen_lib::formulas::operator&, torchgen_lib::formulas::operator|, torchgen_lib::formulas::operator^;
} // namespace at
