#pragma once
// Tells whether two views of one storage share an element. PyTorch's own test gives up on views that have gaps.

#include <ATen/core/Tensor.h>
#include <c10/core/SymBool.h>

#include <map>
#include <optional>

namespace torchgen_lib {

// Where a tensor's elements lie in its storage, in bytes.
class Footprint {
 public:
  explicit Footprint(const at::Tensor& tensor)
      : is_symbolic_(tensor.unsafeGetTensorImpl()->has_symbolic_sizes_strides()),
        item_size_(static_cast<int64_t>(tensor.itemsize())),
        start_(tensor.sym_storage_offset() * item_size_) {
    for (int64_t dim = 0; dim < tensor.dim(); ++dim) {
      if (!TORCH_GUARD_OR_FALSE(tensor.sym_size(dim).sym_eq(1) | tensor.sym_stride(dim).sym_eq(0))) {
        steps_.push_back({tensor.sym_stride(dim) * item_size_, tensor.sym_size(dim)});
      }
    }
  }

  // With symbolic sizes, it finds only tensors that follow each other, or take turns as the columns of a matrix do.
  bool is_apart_from(const Footprint& other) const {
    const auto distance = other.start_ - start_;
    if (TORCH_GUARD_OR_FALSE(distance.sym_ge(length()) | (-distance).sym_ge(other.length()))) {
      return true;
    }
    for (const auto* footprint : {this, &other}) {
      for (const auto& step : footprint->steps_) {
        if (takes_turns_with(other, step.stride)) {
          return true;
        }
      }
    }
    return !is_symbolic_ && !other.is_symbolic_ && !has_element_in(other);
  }

 private:
  struct Step {
    c10::SymInt stride;
    c10::SymInt count;
  };

  // Walk from this tensor's first element, and back from the other's last. They meet if the steps of both add up to the
  // distance between the two.
  bool has_element_in(const Footprint& other) const {
    std::map<int64_t, int64_t, std::greater<>> most_steps;
    for (const auto* footprint : {this, &other}) {
      for (const auto& step : footprint->steps_) {
        most_steps[step.stride.expect_int()] += step.count.expect_int() - 1;
      }
    }
    const auto last_byte = (other.start_ + other.length() - 1 - start_).expect_int();
    return adds_up(most_steps.begin(), most_steps.end(), last_byte - (item_size_ + other.item_size_ - 2), last_byte);
  }

  // Whether some steps of each stride, the longest first, give a sum from `low` to `high`.
  template <class Iterator>
  static bool adds_up(Iterator first, Iterator end, int64_t low, int64_t high) {
    if (first == end) {
      return low <= 0 && 0 <= high;
    }
    int64_t rest = 0;
    for (auto later = std::next(first); later != end; ++later) {
      rest += later->first * later->second;
    }
    const auto [stride, most] = *first;
    for (auto count = std::max<int64_t>((low - rest) / stride, 0); count <= most && count * stride <= high; ++count) {
      if (adds_up(std::next(first), end, low - count * stride, high - count * stride)) {
        return true;
      }
    }
    return false;
  }

  // With the storage cut into rows of `period` bytes, the two tensors have different columns.
  bool takes_turns_with(const Footprint& other, const c10::SymInt& period) const {
    auto distance = (other.start_ - start_) % period;
    if (TORCH_GUARD_OR_FALSE(distance.sym_lt(0))) {
      distance += period;
    }
    return TORCH_GUARD_OR_FALSE(distance.sym_ge(length(period))) &&
        TORCH_GUARD_OR_FALSE((period - distance).sym_ge(other.length(period)));
  }

  // From the first byte to the end of the last. A step of whole periods stays in its column, and does not count.
  c10::SymInt length(const std::optional<c10::SymInt>& period = std::nullopt) const {
    c10::SymInt length = item_size_;
    for (const auto& step : steps_) {
      if (!period.has_value() || !TORCH_GUARD_OR_FALSE((step.stride % *period).sym_eq(0))) {
        length += step.stride * (step.count - 1);
      }
    }
    return length;
  }

  bool is_symbolic_;
  int64_t item_size_;
  c10::SymInt start_;
  c10::SmallVector<Step, 5> steps_;
};

} // namespace torchgen_lib
