#pragma once
// Holds a stable kernel's results to `results`, as detail/described_results.h does without the stable ABI.
//
// A compiled graph reads a result's memory as the description says. So other sizes, dtypes or devices raise an error,
// and a result with the right values in another layout is copied.

#include <torchgen_lib/stable/aliasing.h>
#include <torchgen_lib/stable/described_values.h>

#include <utility>

#pragma GCC visibility push(hidden)

namespace torchgen_lib::stable::described {

// The other task, making a meta tensor's results, is the glue's or the Python module's.
enum class Task { Check };

// One result of one call.
struct Place {
  const char* op;
  int result;
  Int item = -1;

  [[gnu::cold]] std::string name() const {
    return stable::text(item < 0 ? "" : stable::text("item ", item, " of "), "result ", result, " of ", op);
  }

  [[noreturn, gnu::cold]] C10_NOINLINE void contradicts(const std::string& found, const std::string& described) const {
    stable::fail(name(), " is ", found, ", but `results` says ", described, ". Mend the description or the kernel.");
  }

  // Checks a size that depends on the data against its bounds.
  void check_dynamic(Int found, Int least, Int step, std::optional<Int> greatest) const {
    const bool is_reached = step == 0 ? found == least : (found - least) % step == 0;
    if (found < least || found > greatest.value_or(found) || !is_reached) {
      const auto bound = greatest ? stable::text(" and at most ", *greatest) : "";
      const auto steps = step == 1 ? "" : stable::text(", in steps of ", step);
      contradicts(stable::text("of the dynamic size ", found), stable::text("at least ", least, bound, steps));
    }
  }
};

struct Call {
  Task task;
  const char* op;

  Place result(int number) const { return {op, number}; }

  // A description speaks of calls with ordinary tensors. A composite kernel may get sparse ones too.
  C10_ALWAYS_INLINE bool is_described(const auto&... inputs) const {
    bool are_strided = true;
    stable::for_each_tensor(std::tie(inputs...), [&](const Tensor& tensor) { are_strided &= is_strided(tensor); });
    return are_strided;
  }
};

// The generated code gives it the sizes in order, perhaps a layout, and then calls `finish`.
class TensorResult {
 public:
  // A result that is a const reference is a written argument, which is never replaced.
  C10_ALWAYS_INLINE TensorResult(Place place, const Tensor& tensor) : place_(place), tensor_(const_cast<Tensor&>(tensor)) {
    if (C10_UNLIKELY(!tensor.defined())) {
      place.contradicts("None", "a tensor");
    }
    if (C10_UNLIKELY(!is_strided(tensor))) {
      place.contradicts("sparse", "a dense tensor");
    }
    found_ = tensor.sizes();
  }
  TensorResult(Place place, std::optional<Tensor>& tensor) : TensorResult(place, tensor ? *tensor : tensor.emplace()) {}

  C10_ALWAYS_INLINE void add(const auto& sizes) {
    described::for_each_int(sizes, [&](Int size) {
      if (C10_UNLIKELY(wrong_sizes_ || rank_ >= found_.size() || found_[rank_] != size)) {
        add_wrong(size);
      }
      last_ = size;
      ++rank_;
    });
  }

  void add_dynamic(Int least, Int step, std::optional<Int> greatest = std::nullopt) {
    // If the tensor lacks this dimension, `finish` will say so.
    const auto size = rank_ < found_.size() ? found_[rank_] : least;
    place_.check_dynamic(size, least, step, greatest);
    add(size);
  }

  Int last() const { return last_; }

  void set_strides(Ints strides) {
    if (strides.size() != rank_) {
      stable::fail("`results` gives ", place_.name(), " ", rank_, " sizes, but ", strides.size(), " strides");
    }
    strides_ = std::move(strides);
  }

  void set_memory_format(torch::headeronly::MemoryFormat format, const std::optional<Tensor>& like = std::nullopt) {
    using Format = torch::headeronly::MemoryFormat;
    const auto rank = static_cast<Int>(rank_);
    if (format == Format::Preserve && like) {
      if (like->dim() != rank) {
        stable::fail(
            place_.name(), " has ", rank, " dimensions, so it cannot preserve the format of a tensor with ", like->dim());
      }
      if (!like->is_contiguous() && !is_expanded(*like)) {
        strides_ = dense_strides(innermost_first(like->strides()));
      }
    } else if (format == Format::ChannelsLast || format == Format::ChannelsLast3d) {
      const auto order = format == Format::ChannelsLast ? Ints{1, 3, 2, 0} : Ints{1, 4, 3, 2, 0};
      if (rank != len(order)) {
        stable::fail(place_.name(), " has ", rank, " dimensions, but its memory format needs ", len(order));
      }
      strides_ = dense_strides(order);
    }
  }

  // The result is this written argument, if the caller gave one.
  void set_argument(const auto& argument, bool /*is_resized*/) {
    stable::for_each_tensor(argument, [&](const Tensor&) { is_argument_ = true; });
  }

  C10_ALWAYS_INLINE void finish(ScalarType dtype, Device device) {
    const bool has_sizes = !wrong_sizes_ && rank_ == found_.size();
    if (C10_UNLIKELY(!has_sizes || dtype_of(tensor_) != dtype || !is_same_device(device_of(tensor_), device))) {
      place_.contradicts(stable::text(tensor_, " on ", tensor_.device()), stable::text(dtype, sizes(), " on ", device));
    }
    if (!is_argument_ && C10_UNLIKELY(!strides_.empty() || !tensor_.is_contiguous() || !starts_with_its_values(dtype))) {
      conform(dtype);
    }
  }

 private:
  // While the described sizes are the tensor's, they need no list of their own.
  Ints sizes() const { return wrong_sizes_ ? *wrong_sizes_ : Ints(found_.begin(), found_.begin() + rank_); }

  [[gnu::cold]] C10_NOINLINE void add_wrong(Int size) {
    wrong_sizes_ = sizes();
    wrong_sizes_->push_back(size);
  }

  static bool is_expanded(const Tensor& tensor) {
    return any(map(range(tensor.dim()), [&](Int dim) { return tensor.stride(dim) == 0 && tensor.size(dim) != 1; }));
  }

  static Ints innermost_first(torch::headeronly::IntHeaderOnlyArrayRef strides) {
    auto order = range(len(strides) - 1, -1, -1);
    std::stable_sort(order.begin(), order.end(), [&](Int a, Int b) { return strides[a] < strides[b]; });
    return order;
  }

  Ints dense_strides(const Ints& order) const {
    auto strides = sizes();
    Int extent = 1;
    for (const auto dim : order) {
      extent *= max(std::exchange(strides[dim], extent), 1);
    }
    return strides;
  }

  // False for a view into the middle of a buffer, and for a tensor that is negated or conjugated only by a flag.
  C10_ALWAYS_INLINE bool starts_with_its_values(ScalarType dtype) const {
    const bool is_complex =
        dtype == ScalarType::ComplexHalf || dtype == ScalarType::ComplexFloat || dtype == ScalarType::ComplexDouble;
    return tensor_.storage_offset() == 0 && !is_copied_by("aten::resolve_neg") &&
        !(is_complex && is_copied_by("aten::resolve_conj"));
  }

  // `aten::is_neg` and `aten::is_conj` cannot tell: the dispatcher resolves the flag before it calls them.
  bool is_copied_by(const char* resolve) const {
    return address_of(stable::call_aten<Tensor>(resolve, tensor_)) != address_of(tensor_);
  }

  C10_NOINLINE void conform(ScalarType dtype) {
    const auto strides = strides_.empty() ? dense_strides(range(len(found_) - 1, -1, -1)) : strides_;
    bool fits = starts_with_its_values(dtype);
    bool may_overlap_itself = false;
    Int extent = 1;
    for (const auto dim : innermost_first(strides)) {
      if (found_[dim] != 1 && tensor_.numel() > 0) {
        fits &= tensor_.stride(dim) == strides[dim];
        may_overlap_itself |= strides[dim] < extent;
        extent += strides[dim] * (found_[dim] - 1);
      }
    }
    if (fits) {
      return;
    }
    if (may_overlap_itself) {
      place_.contradicts(
          stable::text("laid out with the strides ", tensor_.strides(), " from the offset ", tensor_.storage_offset()),
          stable::text(strides, ", which may overlap and so cannot hold a copy"));
    }
    const std::optional<bool> unset; // The dtype, layout, device and pinning are those of the tensor.
    auto copy = stable::call_aten<Tensor>("aten::new_empty_strided", tensor_, sizes(), strides, unset, unset, unset, unset);
    tensor_ = torch::stable::copy_(copy, tensor_, /*non_blocking=*/false);
  }

  Place place_;
  Tensor& tensor_;
  torch::headeronly::IntHeaderOnlyArrayRef found_;
  std::size_t rank_ = 0;
  Int last_ = 0;
  std::optional<Ints> wrong_sizes_;
  Ints strides_; // Empty if the result is contiguous.
  bool is_argument_ = false;
};

// A result whose `when` is false.
void absent(const Place& place, const auto& result) {
  stable::for_each_tensor(result, [&](const Tensor& tensor) {
    if (tensor.defined()) {
      place.contradicts("a tensor", "None");
    }
  });
}

template <class List>
class ListResult {
 public:
  ListResult(Place place, List& tensors) : place_(place), tensors_(tensors) {}

  TensorResult next() {
    const auto place = next_place();
    return TensorResult(place, tensors_[place.item]);
  }

  void next_is_absent() {
    const auto place = next_place();
    described::absent(place, tensors_[place.item]);
  }

  void finish() const {
    if (count_ != len(tensors_)) {
      place_.contradicts(stable::text("a list of length ", len(tensors_)), stable::text(count_));
    }
  }

 private:
  Place next_place() {
    if (count_ == len(tensors_)) {
      place_.contradicts(stable::text("a list of length ", count_), "that it is longer");
    }
    return {place_.op, place_.result, count_++};
  }

  Place place_;
  List& tensors_;
  Int count_ = 0;
};

// A result that is an integer or a bool.
class ValueResult {
 public:
  ValueResult(Place place, Int value) : place_(place), value_(value) {}

  void add(Int described) const {
    if (described != value_) {
      place_.contradicts(stable::text(value_), stable::text(described));
    }
  }

  void add_dynamic(Int least, Int step, std::optional<Int> greatest = std::nullopt) const {
    place_.check_dynamic(value_, least, step, greatest);
  }

  Int last() const { return value_; }

 private:
  Place place_;
  Int value_;
};

} // namespace torchgen_lib::stable::described

#pragma GCC visibility pop
