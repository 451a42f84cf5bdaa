#pragma once
// Makes the results that `results` describes, for the Meta kernel, or holds a real kernel's results to the description.
//
// A compiled graph reads a result's memory as the description says. So other sizes, dtypes or devices raise an error,
// and a result with the right values in another layout is copied.

#include <ATen/EmptyTensor.h>
#include <torchgen_lib/detail/derived_forms.h>
#include <torchgen_lib/detail/described_values.h>
#include <torchgen_lib/detail/dim_order.h>

#include <numeric>

namespace torchgen_lib::described {

enum class Task { Make, Check };

// One result of one call.
struct Place {
  Task task;
  const char* op;
  int result;
  int64_t item = -1;

  [[gnu::cold]] std::string name() const {
    return c10::str(item < 0 ? "" : c10::str("item ", item, " of "), "result ", result, " of ", op);
  }

  [[noreturn, gnu::cold]] C10_NOINLINE void contradicts(const std::string& found, const std::string& described) const {
    TORCH_CHECK(false, name(), " is ", found, ", but `results` says ", described, ". Mend the description or the kernel.");
  }
};

struct Call {
  Task task;
  const char* op;

  Place result(int number) const { return {task, op, number}; }

  // A description speaks of calls with ordinary tensors. The others have kernels of their own, and are not traced.
  template <class... Tensors>
  C10_ALWAYS_INLINE bool is_described(const Tensors&... inputs) const {
    const auto is_special = [](const at::Tensor& tensor) {
      return tensor.is_quantized() || tensor.is_nested() || tensor.layout() != at::kStrided;
    };
    return task == Task::Make || !any_tensor(is_special, inputs...);
  }
};

// Returns a size that depends on the data: the one that the kernel gave, if it is within the bounds.
inline Int dynamic_size(const Place& place, const Int& found, const Int& least, const Int& step, const Int* greatest) {
  TORCH_CHECK(
      place.task == Task::Check,
      place.name(), " has a size that depends on the data, which meta tensors do not have. Fake tensors can trace it, ",
      "once the library's Python module is imported.");
  const bool is_reached = step == 1 || (step == 0 ? found == least : modulo(found - least, step) == 0);
  if (C10_UNLIKELY(!is_met(found.sym_ge(least)) || (greatest && !is_met(found.sym_le(*greatest))) || !is_reached)) {
    place.contradicts(
        c10::str("of the dynamic size ", found),
        c10::str("at least ", least, greatest ? c10::str(" and at most ", *greatest) : "",
                 step == 1 ? "" : c10::str(", in steps of ", step)));
  }
  return found;
}

// The generated code gives it the sizes in order, perhaps a layout, and then calls `finish`.
class TensorResult {
 public:
  // A result that is a const reference is a written argument, which is never replaced.
  C10_ALWAYS_INLINE TensorResult(Place place, const at::Tensor& tensor)
      : place_(place), tensor_(const_cast<at::Tensor&>(tensor)) {
    if (C10_UNLIKELY(place.task == Task::Check && !tensor.defined())) {
      place.contradicts("None", "a tensor");
    }
  }
  TensorResult(Place place, OptionalTensor& tensor) : TensorResult(place, tensor ? *tensor : tensor.emplace()) {}

  template <class Sizes>
  C10_ALWAYS_INLINE void add(const Sizes& sizes) {
    append(sizes_, sizes);
  }

  void add_dynamic(const Int& least, const Int& step, const std::optional<Int>& greatest = std::nullopt) {
    // If the tensor lacks this dimension, `finish` will say so.
    const auto dim = static_cast<int64_t>(sizes_.size());
    if (place_.task == Task::Check && (tensor_.is_nested() || dim >= tensor_.dim())) {
      return add(least);
    }
    const Int found = place_.task == Task::Check ? tensor_.sym_size(dim) : least;
    add(dynamic_size(place_, found, least, step, greatest ? &*greatest : nullptr));
  }

  const Int& last() const { return sizes_.back(); }

  C10_NOINLINE void set_strides(Ints strides) {
    TORCH_CHECK(
        strides.size() == sizes_.size(),
        "`results` gives ", place_.name(), " ", sizes_.size(), " sizes, but ", strides.size(), " strides");
    strides_ = std::move(strides);
  }

  C10_NOINLINE void set_memory_format(at::MemoryFormat format, const at::Tensor& like = {}) {
    const auto rank = static_cast<int64_t>(sizes_.size());
    auto order = contiguous_order();
    if (format == at::MemoryFormat::Preserve && like.defined()) {
      TORCH_CHECK(
          like.dim() == rank,
          place_.name(), " has ", rank, " dimensions, so it cannot preserve the format of a tensor with ", like.dim());
      if (!like.is_contiguous_or_false() && !is_expanded(like)) {
        order = innermost_first(like.sym_strides());
      }
    } else if (format == at::MemoryFormat::ChannelsLast || format == at::MemoryFormat::ChannelsLast3d) {
      const int64_t needed = format == at::MemoryFormat::ChannelsLast ? 4 : 5;
      TORCH_CHECK(rank == needed, place_.name(), " has ", rank, " dimensions, but ", format, " needs ", needed);
      std::rotate(order.begin(), order.end() - 2, order.end() - 1);
    }
    strides_ = list(dense_strides(sizes_, order));
  }

  // The result is this written argument, if the caller gave one.
  template <class Argument>
  void set_argument(const Argument& argument, bool is_resized) {
    for_each_present([&](const at::Tensor& tensor) { argument_ = &tensor; }, argument);
    is_resized_ = is_resized;
  }

  C10_ALWAYS_INLINE void finish(at::ScalarType dtype, at::Device device) {
    if (place_.task == Task::Make) {
      return make(dtype);
    }
    if (C10_UNLIKELY(!has_sizes() || tensor_.scalar_type() != dtype || !is_same_device(tensor_.device(), device))) {
      contradict(dtype, device);
    }
    if (!argument_ && C10_UNLIKELY(!strides_.empty() || !tensor_.is_contiguous() || !starts_with_its_values())) {
      conform();
    }
  }

 private:
  static bool is_expanded(const at::Tensor& tensor) {
    for (int64_t dim = 0; dim < tensor.dim(); ++dim) {
      if (TORCH_GUARD_OR_FALSE(tensor.sym_stride(dim).sym_eq(0)) && !TORCH_GUARD_OR_FALSE(tensor.sym_size(dim).sym_eq(1))) {
        return true;
      }
    }
    return false;
  }

  at::DimVector contiguous_order() const {
    at::DimVector order(sizes_.size());
    std::iota(order.rbegin(), order.rend(), 0);
    return order;
  }

  Ints strides() const { return strides_.empty() ? list(dense_strides(sizes_, contiguous_order())) : strides_; }

  C10_ALWAYS_INLINE bool has_sizes() const {
    if (tensor_.is_nested() || tensor_.layout() != at::kStrided) {
      return false;
    }
    const auto found = tensor_.sym_sizes();
    const auto is_same = [](const Int& a, const Int& b) { return is_met(a.sym_eq(b)); };
    return std::equal(found.begin(), found.end(), sizes_.begin(), sizes_.end(), is_same);
  }

  // False for a view into the middle of a buffer, and for a tensor that is conjugated, negated or zero only by a flag.
  C10_ALWAYS_INLINE bool starts_with_its_values() const {
    return tensor_.storage_offset() == 0 && !tensor_.is_conj() && !tensor_.is_neg() && !tensor_._is_zerotensor();
  }

  C10_NOINLINE void conform() {
    const auto described = strides();
    bool fits = starts_with_its_values();
    for (int64_t dim = 0; dim < tensor_.dim() && tensor_.numel() > 0; ++dim) {
      fits = fits && (sizes_[dim] == 1 || tensor_.sym_stride(dim) == described[dim]);
    }
    // A quantized tensor cannot be traced, so nothing relies on its layout.
    if (fits || tensor_.is_quantized()) {
      return;
    }
    if (tensor_.numel() > 0 && may_overlap_itself(described)) {
      place_.contradicts(
          c10::str("laid out with the strides ", tensor_.sym_strides(), " from the offset ", tensor_.storage_offset()),
          c10::str(c10::SymIntArrayRef(described), ", which may overlap and so cannot hold a copy"));
    }
    tensor_ = tensor_.new_empty_strided_symint(sizes_, described).copy_(tensor_);
  }

  bool may_overlap_itself(const Ints& strides) const {
    Int extent = 1;
    for (const auto dim : innermost_first(strides)) {
      if (sizes_[dim] != 1 && strides[dim] < extent) {
        return true;
      }
      extent = extent + strides[dim] * (sizes_[dim] - 1);
    }
    return false;
  }

  [[gnu::cold]] C10_NOINLINE void make(at::ScalarType dtype) {
    for (const auto& size : sizes_) {
      TORCH_CHECK(is_met(size.sym_ge(0)), "`results` gives ", place_.name(), " the negative size ", size);
    }
    TORCH_CHECK(!c10::isQIntType(dtype), place_.name(), " is quantized, which a meta tensor cannot be");
    tensor_ = at::detail::empty_strided_symint_meta(sizes_, strides(), dtype);
    if (argument_) {
      check_same_dtype(*argument_, tensor_);
      is_resized_ ? resize_out_helper(*argument_, tensor_) : check_same_sizes(*argument_, tensor_);
      tensor_ = *argument_;
    }
  }

  [[noreturn, gnu::cold]] C10_NOINLINE void contradict(at::ScalarType dtype, at::Device device) const {
    if (tensor_.is_nested() || tensor_.layout() != at::kStrided) {
      place_.contradicts(tensor_.is_nested() ? "nested" : c10::str("of the layout ", tensor_.layout()), "a dense tensor");
    }
    place_.contradicts(
        c10::str(tensor_.scalar_type(), tensor_.sym_sizes(), " on ", tensor_.device()),
        c10::str(dtype, c10::SymIntArrayRef(sizes_), " on ", device));
  }

  Place place_;
  at::Tensor& tensor_;
  Ints sizes_;
  Ints strides_; // Empty if the result is contiguous.
  const at::Tensor* argument_ = nullptr;
  bool is_resized_ = false;
};

// A result whose `when` is false.
template <class Tensor>
void absent(const Place& place, const Tensor& tensor) {
  if (any_tensor([](const at::Tensor&) { return true; }, tensor)) {
    place.contradicts("a tensor", "None");
  }
}

template <class Tensors>
class ListResult {
 public:
  ListResult(Place place, Tensors& tensors) : place_(place), tensors_(tensors) {}

  TensorResult next() {
    auto& tensor = next_item();
    return TensorResult(last_place(), tensor);
  }

  void next_is_absent() {
    const auto& tensor = next_item();
    absent(last_place(), tensor);
  }

  void finish() const {
    if (count_ != tensors_.size()) {
      place_.contradicts(c10::str("a list of length ", tensors_.size()), c10::str(count_));
    }
  }

 private:
  auto& next_item() {
    if (place_.task == Task::Make) {
      tensors_.emplace_back();
    } else if (count_ == tensors_.size()) {
      place_.contradicts(c10::str("a list of length ", count_), "that it is longer");
    }
    return tensors_[count_++];
  }

  Place last_place() const { return {place_.task, place_.op, place_.result, static_cast<int64_t>(count_) - 1}; }

  Place place_;
  Tensors& tensors_;
  std::size_t count_ = 0;
};

// A result that is an integer or a bool.
template <class Value>
class ValueResult {
 public:
  ValueResult(Place place, Value& value) : place_(place), value_(value) {}

  void add(const auto& described) {
    if constexpr (std::is_same_v<Value, int64_t>) {
      set(concrete(described), Int(value_).sym_eq(described));
    } else if constexpr (std::is_same_v<Value, Int>) {
      set(described, value_.sym_eq(described));
    } else if constexpr (std::is_same_v<Value, bool>) {
      set(holds(described), equal(value_, described));
    } else {
      set(described, equal(value_, described));
    }
  }

  void add_dynamic(const Int& least, const Int& step, const std::optional<Int>& greatest = std::nullopt) {
    dynamic_size(place_, value_, least, step, greatest ? &*greatest : nullptr);
  }

  Int last() const { return value_; }

 private:
  void set(const Value& described, const Bool& is_same) {
    if (place_.task == Task::Make) {
      value_ = described;
    } else if (!is_met(is_same)) {
      place_.contradicts(c10::str(value_), c10::str(described));
    }
  }

  Place place_;
  Value& value_;
};

} // namespace torchgen_lib::described
