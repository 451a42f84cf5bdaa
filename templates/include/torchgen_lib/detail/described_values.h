#pragma once
// The operations of the expressions in `results` and `checks`, each with the meaning that it has in Python.
// The Python module has the same ones for fake tensors.
//
// A number may be symbolic. Nothing here fixes its value, except an index, an exponent and the length of a list.

#include <ATen/core/List.h>
#include <ATen/core/Tensor.h>
#include <c10/core/DefaultDtype.h>
#include <c10/core/SymFloat.h>
#include <c10/util/SmallVector.h>
#include <torchgen_lib/detail/tensors.h>

#include <algorithm>
#include <cmath>
#include <string_view>

namespace torchgen_lib::described {

using Int = c10::SymInt;
using Float = c10::SymFloat;
using Bool = c10::SymBool;
template <class Item>
using List = c10::SmallVector<Item, 6>;
using Ints = List<Int>;

// Conditions.

// Decides a condition. A compiled graph then serves only the sizes for which it comes out the same.
C10_ALWAYS_INLINE bool holds(const Bool& condition) {
  return condition.is_heap_allocated() ? condition.guard_bool(__FILE__, __LINE__) : condition.as_bool_unchecked();
}

// Decides a condition that must be true. If it depends on data, the graph checks it when it runs.
C10_ALWAYS_INLINE bool is_met(const Bool& condition) {
  return condition.is_heap_allocated() ? condition.expect_true(__FILE__, __LINE__) : condition.as_bool_unchecked();
}

inline Bool negation(const Bool& condition) {
  return condition.is_heap_allocated() ? condition.sym_not() : Bool(!condition.as_bool_unchecked());
}

template <class Second>
Bool both(const Bool& first, Second&& second) {
  if (first.is_heap_allocated()) {
    return first.sym_and(second());
  }
  return first.as_bool_unchecked() ? Bool(second()) : Bool(false);
}

template <class Second>
Bool either(const Bool& first, Second&& second) {
  if (first.is_heap_allocated()) {
    return first.sym_or(second());
  }
  return first.as_bool_unchecked() ? Bool(true) : Bool(second());
}

// Optionals.

template <class Optional>
bool is_none(const Optional& optional) {
  if constexpr (std::is_same_v<Optional, OptionalTensor>) {
    return !optional.has_value() || !optional->defined();
  } else {
    return !optional.has_value();
  }
}

template <class Optional>
const auto& given(const Optional& optional, const char* name) {
  TORCH_CHECK(!is_none(optional), "`results` or `checks` uses ", name, ", which is None in this call");
  return *optional;
}

// Numbers.

inline int64_t concrete(const Int& number) {
  return number.is_heap_allocated() ? number.guard_int(__FILE__, __LINE__) : number.as_int_unchecked();
}

// Python's integers never wrap around, so a size or a condition must not depend on one that did.
C10_ALWAYS_INLINE void check_no_overflow(bool overflows) {
  TORCH_CHECK(!overflows, "`results` or `checks` computes an integer that does not fit 64 bits in this call");
}

inline Int add(const Int& a, const Int& b) {
  const auto x = a.maybe_as_int(), y = b.maybe_as_int();
  int64_t unused = 0;
  check_no_overflow(x && y && __builtin_add_overflow(*x, *y, &unused));
  return a + b;
}

inline Int subtract(const Int& a, const Int& b) {
  const auto x = a.maybe_as_int(), y = b.maybe_as_int();
  int64_t unused = 0;
  check_no_overflow(x && y && __builtin_sub_overflow(*x, *y, &unused));
  return a - b;
}

inline Int multiply(const Int& a, const Int& b) {
  const auto x = a.maybe_as_int(), y = b.maybe_as_int();
  int64_t unused = 0;
  check_no_overflow(x && y && __builtin_mul_overflow(*x, *y, &unused));
  return a * b;
}

inline void check_divisor(const Bool& is_not_zero) {
  TORCH_CHECK(is_met(is_not_zero), "`results` or `checks` divides by zero in this call");
}

// With a symbol, c10's `/` and `%` are Python's. With plain numbers they round towards zero.
inline Int floor_divide(const Int& a, const Int& b) {
  check_divisor(b.sym_ne(0));
  const auto x = a.maybe_as_int(), y = b.maybe_as_int();
  if (!x || !y) {
    return a / b;
  }
  if (*y == -1) {
    return subtract(0, a);
  }
  return *x / *y - (*x % *y != 0 && (*x < 0) != (*y < 0));
}

inline Int modulo(const Int& a, const Int& b) {
  check_divisor(b.sym_ne(0));
  const auto x = a.maybe_as_int(), y = b.maybe_as_int();
  if (!x || !y) {
    return a % b;
  }
  const int64_t rest = *y == -1 ? 0 : *x % *y;
  return rest != 0 && (rest < 0) != (*y < 0) ? rest + *y : rest;
}

inline Int power(const Int& base, const Int& exponent) {
  const auto count = concrete(exponent);
  TORCH_CHECK(count >= 0 && count < 63, "`results` or `checks` has the exponent ", count, ", which is not from 0 to 62");
  Int result = 1;
  for (int64_t i = 0; i < count; ++i) {
    result = multiply(result, base);
  }
  return result;
}

inline Int min(const Int& a, const Int& b) {
  return a.min(b);
}

inline Int max(const Int& a, const Int& b) {
  return a.max(b);
}

inline Int abs(const Int& number) {
  return number.max(subtract(0, number));
}

inline Float to_float(const Int& number) {
  return number.operator Float();
}

inline Float divide(const Float& a, const Float& b) {
  check_divisor(b.sym_ne(0.0));
  return a / b;
}

inline Int whole_number(double value) {
  TORCH_CHECK(std::abs(value) < 0x1p62, "`results` or `checks` cannot make an integer of ", value);
  return static_cast<int64_t>(value);
}

inline Int floor(const Float& number) {
  return number.is_symbolic() ? Int(number.toSymNodeImpl()->floor()) : whole_number(std::floor(number.expect_float()));
}

inline Int ceil(const Float& number) {
  return number.is_symbolic() ? Int(number.toSymNodeImpl()->ceil()) : whole_number(std::ceil(number.expect_float()));
}

inline Int trunc(const Float& number) {
  return floor(number).max(0) + ceil(number).min(0);
}

// Lists.

template <class Items>
Int len(const Items& items) {
  return static_cast<int64_t>(items.size());
}

template <class Items>
auto item(const Items& items, const Int& index) {
  const auto length = static_cast<int64_t>(items.size());
  const auto i = concrete(index);
  TORCH_CHECK_INDEX(i >= -length && i < length, "`results` or `checks` takes item ", i, " of a list of length ", length);
  if constexpr (is_a<Items, c10::List>) {
    return items.get(i < 0 ? i + length : i);
  } else {
    auto copy = *std::next(items.begin(), i < 0 ? i + length : i);
    return copy;
  }
}

template <class Items>
auto slice(const Items& items, const Int& start, const Int& stop) {
  const auto length = static_cast<int64_t>(items.size());
  const auto position = [&](int64_t index) { return std::clamp<int64_t>(index < 0 ? index + length : index, 0, length); };
  List<decltype(item(items, 0))> part;
  for (auto i = position(concrete(start)), end = position(concrete(stop)); i < end; ++i) {
    part.push_back(item(items, i));
  }
  return part;
}

// A list that owns its items, so that a loop over it may outlive the expression.
template <class Items>
auto copy(const Items& items) {
  return slice(items, 0, len(items));
}

// Appends an integer, or each of a list's.
template <class Part>
C10_ALWAYS_INLINE void append(Ints& items, const Part& part) {
  if constexpr (requires { part.size(); }) {
    for (std::size_t i = 0; i < part.size(); ++i) {
      items.emplace_back(part[i]);
    }
  } else {
    items.emplace_back(part);
  }
}

template <class... Parts>
Ints list(const Parts&... parts) {
  Ints items;
  (append(items, parts), ...);
  return items;
}

template <class Item, class Items, class Value>
List<Item> map(const Items& items, Value&& value_of) {
  List<Item> values;
  for (int64_t i = 0; i < static_cast<int64_t>(items.size()); ++i) {
    values.emplace_back(value_of(item(items, i)));
  }
  return values;
}

inline Ints range(const Int& start, const Int& stop, const Int& step = 1) {
  const auto first = concrete(start), end = concrete(stop), stride = concrete(step);
  TORCH_CHECK_VALUE(stride != 0, "`results` or `checks` has a range with the step 0");
  Ints items;
  for (auto i = first; stride > 0 ? i < end : i > end; i += stride) {
    items.emplace_back(i);
  }
  return items;
}

inline Ints range(const Int& stop) {
  return range(0, stop);
}

template <class Items>
Ints repeat(const Items& items, const Int& count) {
  Ints repeated;
  for (auto i = concrete(count); i > 0; --i) {
    append(repeated, items);
  }
  return repeated;
}

template <class Value, class Items, class Combine>
Value fold(Value value, const Items& items, Combine&& combine) {
  for (int64_t i = 0; i < static_cast<int64_t>(items.size()); ++i) {
    value = combine(value, Value(item(items, i)));
  }
  return value;
}

Int sum(const auto& items) {
  return fold(Int(0), items, add);
}

Int prod(const auto& items) {
  return fold(Int(1), items, multiply);
}

Int min_of(const auto& items) {
  return fold(Int(item(items, 0)), items, min);
}

Int max_of(const auto& items) {
  return fold(Int(item(items, 0)), items, max);
}

Bool all(const auto& items) {
  return fold(Bool(true), items, [](const Bool& a, const Bool& b) { return both(a, [&] { return b; }); });
}

Bool any(const auto& items) {
  return fold(Bool(false), items, [](const Bool& a, const Bool& b) { return either(a, [&] { return b; }); });
}

inline void broadcast_with(Ints& sizes, const Ints& others) {
  while (sizes.size() < others.size()) {
    sizes.insert(sizes.begin(), Int(1));
  }
  auto* size = sizes.end() - others.size();
  for (const auto& other : others) {
    if (TORCH_GUARD_OR_FALSE(size->sym_eq(1))) {
      *size = other;
    } else if (!TORCH_GUARD_OR_FALSE(other.sym_eq(1))) {
      TORCH_CHECK(is_met(size->sym_eq(other)), "the sizes ", *size, " and ", other, " cannot be broadcast");
    }
    ++size;
  }
}

template <class... Shapes>
Ints broadcast_shapes(const Shapes&... shapes) {
  Ints sizes;
  (broadcast_with(sizes, list(shapes)), ...);
  return sizes;
}

// Equality of all but numbers.

// A device without an index is any of its type.
inline bool is_same_device(at::Device a, at::Device b) {
  return a.type() == b.type() && (a.index() == b.index() || !a.has_index() || !b.has_index());
}

template <class A, class B>
Bool equal(const A& a, const B& b) {
  if constexpr (std::is_same_v<A, at::Device>) {
    // A meta tensor may stand for one on any device.
    return a.is_meta() || b.is_meta() || is_same_device(a, b);
  } else if constexpr (std::is_convertible_v<A, std::string_view> || std::is_enum_v<A>) {
    return a == b;
  } else if constexpr (requires { a.size(); }) {
    Bool is_equal = a.size() == b.size();
    for (int64_t i = 0; i < static_cast<int64_t>(a.size()); ++i) {
      is_equal = both(is_equal, [&] { return Int(item(a, i)).sym_eq(item(b, i)); });
    }
    return is_equal;
  } else {
    return either(both(a, [&] { return b; }), [&] { return both(negation(a), [&] { return negation(b); }); });
  }
}

} // namespace torchgen_lib::described
