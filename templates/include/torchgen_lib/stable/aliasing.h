#pragma once
// Keeps a call to what its schema says about memory, as detail/aliasing.h does without the stable ABI.
// That ABI does not show a tensor's storage, so this goes by addresses.

#include <torchgen_lib/stable/boxing.h>

#include <algorithm>

#pragma GCC visibility push(hidden)
// As in tensors.h.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wattributes"

namespace torchgen_lib::stable {

// The dispatcher gives a device's kernel only dense tensors with data. A composite kernel may get meta and sparse ones.
enum class Tensors { Dense, Any };

// Returns the address of the first element. It is 0 for an empty tensor, and for a meta or a sparse one.
template <Tensors kind = Tensors::Any>
C10_ALWAYS_INLINE int64_t address_of(const Tensor& tensor) {
  const bool has_data = kind == Tensors::Dense || (is_strided(tensor) && !is_meta(tensor));
  return has_data ? reinterpret_cast<intptr_t>(tensor.const_data_ptr()) : 0;
}

// Returns the address at which the tensor's storage starts, or 0 as `address_of` does.
template <Tensors kind = Tensors::Any>
C10_ALWAYS_INLINE int64_t storage_of(const Tensor& tensor) {
  const auto address = tensor.defined() ? address_of<kind>(tensor) : 0;
  const auto offset = address == 0 ? 0 : tensor.storage_offset();
  return offset == 0 ? address : address - offset * static_cast<int64_t>(tensor.element_size());
}

// Returns the bytes from the first element to the end of the last. Steps that are whole `period`s do not count.
inline int64_t extent_of(const Tensor& tensor, int64_t period = 0) {
  const auto item_size = static_cast<int64_t>(tensor.element_size());
  const auto sizes = tensor.sizes(), strides = tensor.strides();
  int64_t extent = item_size;
  for (std::size_t dim = 0; dim < sizes.size(); ++dim) {
    if (period == 0 || strides[dim] * item_size % period != 0) {
      extent += (sizes[dim] - 1) * strides[dim] * item_size;
    }
  }
  return extent;
}

// For two tensors of one storage. It is false if one follows the other, or if they take turns as the columns of a
// matrix do. Any other pair counts as overlapping, which at worst costs a copy.
[[gnu::cold]] C10_NOINLINE inline bool may_share_elements(const Tensor& first, const Tensor& second) {
  const auto distance = address_of(second) - address_of(first);
  if (distance >= extent_of(first) || -distance >= extent_of(second)) {
    return false;
  }
  for (const auto* tensor : {&first, &second}) {
    for (const auto stride : tensor->strides()) {
      const auto period = stride * static_cast<int64_t>(tensor->element_size());
      const auto column = period == 0 ? 0 : (distance % period + period) % period;
      if (column >= extent_of(first, period) && period - column >= extent_of(second, period)) {
        return false;
      }
    }
  }
  return true;
}

// Replaces each tensor in `input` by a copy, if a kernel that writes `written` could change it while it reads it.
template <Tensors kind, class Input, class... Written>
C10_ALWAYS_INLINE void copy_if_overwritten(Input& input, const Written&... written) {
  stable::for_each_tensor(input, [&](Tensor& read) {
    const auto storage = storage_of<kind>(read);
    bool overlaps = false;
    stable::for_each_tensor(std::tie(written...), [&](const Tensor& target) {
      overlaps |= storage != 0 && storage == storage_of<kind>(target) && may_share_elements(read, target);
    });
    if (C10_UNLIKELY(overlaps)) {
      read = stable::clone(read);
    }
  });
}

// Copies each tensor of the results that is an argument, a view of one, or overlaps an earlier result.
template <Tensors kind, class Results, class... Arguments>
C10_ALWAYS_INLINE void copy_shared_results(Results results, const Arguments&... arguments) {
  stable::for_each_tensor(results, [&](Tensor& result) {
    const auto storage = storage_of(result);
    // Nothing tells whether a tensor without an address is new.
    bool is_shared = storage == 0 && result.defined();
    if (storage != 0) {
      stable::for_each_tensor(std::tie(arguments...), [&](const Tensor& argument) {
        const auto its_storage = storage_of<kind>(argument);
        // A sparse argument may hold the result as its values.
        is_shared |= its_storage == storage || (its_storage == 0 && argument.defined() && !is_strided(argument));
      });
      bool is_earlier = true;
      stable::for_each_tensor(results, [&](const Tensor& other) {
        is_earlier &= &other != &result;
        is_shared |= is_earlier && storage_of(other) == storage && may_share_elements(result, other);
      });
    }
    if (C10_UNLIKELY(is_shared)) {
      result = stable::clone(result);
    }
  });
}

} // namespace torchgen_lib::stable

#pragma GCC diagnostic pop
#pragma GCC visibility pop
