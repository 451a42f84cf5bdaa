#pragma once
// The operations of the expressions in `results` and `checks`, for the plain numbers that a stable kernel is called with.
// Each has the meaning that it has in Python, and in detail/described_values.h.

#include <torch/csrc/stable/ops.h>
#include <torchgen_lib/stable/boxing.h>

#include <algorithm>
#include <cmath>

#pragma GCC visibility push(hidden)

namespace torchgen_lib::stable::described {

using torch::headeronly::ScalarType;
using Int = int64_t;
using Float = double;
using Bool = bool;
using Ints = std::vector<Int>;

template <class... Words>
C10_ALWAYS_INLINE void require(bool condition, const Words&... words) {
  if (C10_UNLIKELY(!condition)) {
    stable::fail("`results` or `checks` ", words...);
  }
}

// Conditions.

inline bool holds(bool condition) { return condition; }
inline bool negation(bool condition) { return !condition; }
bool both(bool first, auto&& second) { return first && second(); }
bool either(bool first, auto&& second) { return first || second(); }
bool is_none(const auto& optional) { return !optional.has_value(); }

const auto& given(const auto& optional, const char* name) {
  require(optional.has_value(), "uses ", name, ", which is None in this call");
  return *optional;
}

inline std::string shown_arguments(const char*) { return ""; }

std::string shown_arguments(const char* before, const char* name, const auto& value, const auto&... others) {
  return stable::text(before, name, " is ", value, shown_arguments(", ", others...));
}

C10_ALWAYS_INLINE void check(bool condition, const char* message, const auto&... names_and_values) {
  if (C10_UNLIKELY(!condition)) {
    stable::fail(message, shown_arguments("; ", names_and_values...));
  }
}

// Numbers.

inline void check_no_overflow(bool overflows) {
  require(!overflows, "computes an integer that does not fit 64 bits in this call");
}

inline Int add(Int a, Int b) {
  check_no_overflow(__builtin_add_overflow(a, b, &a));
  return a;
}

inline Int subtract(Int a, Int b) {
  check_no_overflow(__builtin_sub_overflow(a, b, &a));
  return a;
}

inline Int multiply(Int a, Int b) {
  check_no_overflow(__builtin_mul_overflow(a, b, &a));
  return a;
}

inline Int floor_divide(Int a, Int b) {
  require(b != 0, "divides by zero in this call");
  if (b == -1) {
    return subtract(0, a);
  }
  const bool was_rounded_up = a % b != 0 && (a < 0) != (b < 0);
  return a / b - was_rounded_up;
}

inline Int modulo(Int a, Int b) {
  require(b != 0, "divides by zero in this call");
  const Int rest = b == -1 ? 0 : a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

inline Int power(Int base, Int exponent) {
  require(exponent >= 0 && exponent < 63, "has the exponent ", exponent, ", which is not from 0 to 62");
  return exponent == 0 ? 1 : multiply(base, power(base, exponent - 1));
}

inline Int min(Int a, Int b) { return std::min(a, b); }
inline Int max(Int a, Int b) { return std::max(a, b); }
inline Int abs(Int number) { return max(number, subtract(0, number)); }
inline Float to_float(Int number) { return static_cast<Float>(number); }

// Python rounds a product before it adds to it. On Arm a compiler would fuse the two, and so round only once.
inline Float multiply_floats(Float a, Float b) {
  const volatile Float product = a * b;
  return product;
}

inline Float divide(Float a, Float b) {
  require(b != 0, "divides by zero in this call");
  return a / b;
}

inline Int trunc(Float number) {
  require(std::abs(number) < 0x1p62, "cannot make an integer of ", number);
  return static_cast<Int>(number);
}

inline Int floor(Float number) { return trunc(std::floor(number)); }
inline Int ceil(Float number) { return trunc(std::ceil(number)); }

// Lists.

Int len(const auto& items) { return static_cast<Int>(items.size()); }

template <class Items>
typename Items::value_type item(const Items& items, Int index) {
  const auto length = len(items);
  if (C10_UNLIKELY(index < -length || index >= length)) {
    // Python sees an IndexError.
    throw std::out_of_range(stable::text("`results` or `checks` takes item ", index, " of a list of length ", length));
  }
  return items[index < 0 ? index + length : index];
}

template <class Items>
auto slice(const Items& items, Int start, Int stop) {
  const auto position = [&](Int index) { return std::clamp<Int>(index < 0 ? index + len(items) : index, 0, len(items)); };
  const auto first = position(start);
  return std::vector<typename Items::value_type>(items.begin() + first, items.begin() + max(first, position(stop)));
}

// A list that owns its items, so that a loop over it may outlive the expression.
auto copy(const auto& items) { return slice(items, 0, len(items)); }

// Calls `visit` with an integer, or with each of a list's.
template <class Part, class Visit>
C10_ALWAYS_INLINE void for_each_int(const Part& part, Visit&& visit) {
  if constexpr (std::is_arithmetic_v<Part>) {
    visit(part);
  } else {
    std::for_each(part.begin(), part.end(), visit);
  }
}

Ints list(const auto&... parts) {
  Ints items;
  (described::for_each_int(parts, [&](Int number) { items.push_back(number); }), ...);
  return items;
}

auto map(const auto& items, auto&& value_of) {
  std::vector<std::remove_cvref_t<decltype(value_of(item(items, 0)))>> values;
  for (Int i = 0; i < len(items); ++i) {
    values.push_back(value_of(item(items, i)));
  }
  return values;
}

inline Ints range(Int start, Int stop, Int step = 1) {
  require(step != 0, "has a range with the step 0");
  Ints items;
  for (; step > 0 ? start < stop : start > stop; start += step) {
    items.push_back(start);
  }
  return items;
}

inline Ints range(Int stop) { return range(0, stop); }

Ints repeat(const auto& items, Int count) {
  Ints repeated;
  while (count-- > 0) {
    repeated.insert(repeated.end(), items.begin(), items.end());
  }
  return repeated;
}

Int fold(Int value, const auto& items, Int (*combine)(Int, Int)) {
  described::for_each_int(items, [&](Int number) { value = combine(value, number); });
  return value;
}

Int sum(const auto& items) { return fold(0, items, add); }
Int prod(const auto& items) { return fold(1, items, multiply); }
Int min_of(const auto& items) { return fold(item(items, 0), items, min); }
Int max_of(const auto& items) { return fold(item(items, 0), items, max); }
bool all(const auto& items) { return std::find(items.begin(), items.end(), false) == items.end(); }
bool any(const auto& items) { return std::find(items.begin(), items.end(), true) != items.end(); }

Ints broadcast_shapes(const auto&... shapes) {
  Ints sizes;
  const auto include = [&](const auto& shape) {
    sizes.insert(sizes.begin(), max(len(shape) - len(sizes), 0), 1);
    auto size = sizes.end() - len(shape);
    for (const Int other : shape) {
      if (*size != other && *size != 1 && other != 1) {
        stable::fail("the sizes ", *size, " and ", other, " cannot be broadcast");
      }
      *size = *size == 1 ? other : *size;
      ++size;
    }
  };
  (include(shapes), ...);
  return sizes;
}

// Tensors and dtypes.

inline std::size_t checked_dim(Int dim, Int rank) {
  if (C10_UNLIKELY(dim < -rank || dim >= rank)) {
    throw std::out_of_range(stable::text("`results` or `checks` uses dimension ", dim, " of a tensor that has ", rank));
  }
  return dim < 0 ? dim + rank : dim;
}

inline Int size(const Tensor& tensor, Int dim) { return tensor.sizes()[checked_dim(dim, tensor.dim())]; }
inline Int stride(const Tensor& tensor, Int dim) { return tensor.strides()[checked_dim(dim, tensor.dim())]; }

// Every floating dtype has a name such as `Float`, `BFloat16` or `Float8_e5m2`, but for two.
inline bool is_floating_point(const Tensor& tensor) {
  const auto dtype = tensor.scalar_type();
  const std::string_view name = torch::headeronly::toString(dtype);
  return dtype == ScalarType::Double || dtype == ScalarType::Half || name.starts_with("Float") || name.starts_with("BFloat");
}

inline ScalarType default_dtype() { return torch::stable::empty({0}).scalar_type(); }

inline ScalarType promote_types(ScalarType a, ScalarType b) {
  return a == b ? a : stable::call_aten<ScalarType>("aten::promote_types", a, b);
}

// Equality of all but numbers. A device without an index is any of its type.
inline bool is_same_device(Device a, Device b) {
  return a.type() == b.type() && (a.index() == b.index() || !a.has_index() || !b.has_index());
}

template <class A, class B>
bool equal(const A& a, const B& b) {
  if constexpr (std::is_same_v<A, Device>) {
    // A meta tensor may stand for one on any device.
    return a.type() == torch::headeronly::kMeta || b.type() == torch::headeronly::kMeta || is_same_device(a, b);
  } else if constexpr (requires { a.begin(); }) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  } else {
    return a == b;
  }
}

} // namespace torchgen_lib::stable::described

#pragma GCC visibility pop

// The generated descriptions are the same with and without the stable ABI.
namespace torchgen_lib {
namespace described = stable::described;
}
