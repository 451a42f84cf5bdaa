// A structured operator's meta function announces each output; these classes provide it.
// `Backend` says how a dispatch key allocates tensors, and with which `Guard` it switches to their device.

struct NoDeviceGuard {};

[[maybe_unused]] inline void use_device(NoDeviceGuard&, Device) {}

template <class Guard>
void use_device(Guard& guard, Device device) {
  const auto current = guard.current_device();
  if (C10_LIKELY(!current.has_value())) {
    guard.reset_device(device);
  } else {
    TORCH_INTERNAL_ASSERT(*current == device, "the outputs of a structured operator must be on one device");
  }
}

struct OutputLayout {
  IntArrayRef sizes;
  IntArrayRef strides; // Empty where the memory format of `options` decides.
  const TensorOptions& options;
  bool strides_are_required;
};

enum class Role { New, Self, Out };

// One class serves every form, so that an operator's forms share one instance of `Structured`.
template <class Backend>
class Output {
 public:
  void use(const Tensor& tensor, Role role) {
    given_ = &tensor;
    role_ = role;
  }

  void prepare(const OutputLayout& layout) {
    if (role_ == Role::New) {
      own_ = allocate(layout);
      return;
    }
    role_ == Role::Out ? resize(*given_, layout) : check_in_place(*given_, layout);
    // Where the kernel needs other strides than the caller's tensor has, it writes to a proxy.
    if (layout.strides_are_required && C10_UNLIKELY(given_->strides() != layout.strides)) {
      own_ = allocate(layout);
    }
  }

  // What the kernel writes.
  Tensor& target() { return role_ == Role::New || C10_UNLIKELY(own_.defined()) ? own_ : given(); }

  // What the caller gets.
  const Tensor& result() { return role_ == Role::New ? own_ : given(); }

  Tensor release() { return std::move(own_); }

  Tensor& write_back() {
    if (C10_UNLIKELY(own_.defined())) {
      given_->copy_(own_);
    }
    return given();
  }

 private:
  static Tensor allocate(const OutputLayout& layout) {
    return layout.strides.empty() ? Backend::empty(layout.sizes, layout.options)
                                  : Backend::empty_strided(layout.sizes, layout.strides, layout.options);
  }

  // A Tensor is a handle: neither the kernel nor the caller reseats it through this reference.
  Tensor& given() { return const_cast<Tensor&>(*given_); }

  // Programs and PyTorch's tests match the wording of these errors.
  template <class Value>
  static void check_out(const char* property, const Value& wanted, const Value& found) {
    TORCH_CHECK(wanted == found, "Expected out tensor to have ", property, " ", wanted, ", but got ", found, " instead");
  }

  template <class Value>
  static void check_self(const char* property, const Value& wanted, const Value& found) {
    TORCH_CHECK(
        wanted == found,
        "Bad in-place call: input tensor ", property, " ", found,
        " and output tensor ", property, " ", wanted, " should match");
  }

  static void check_in_place(const Tensor& tensor, const OutputLayout& layout) {
    check_self("dtype", layout.options.dtype(), tensor.dtype());
    check_self("device", layout.options.device(), tensor.device());
    check_self("size", layout.sizes, tensor.sizes());
  }

  static void resize(const Tensor& tensor, const OutputLayout& layout) {
    check_out("dtype", layout.options.dtype(), tensor.dtype());
    check_out("device", layout.options.device(), tensor.device());
    if (!at::native::resize_output(tensor, layout.sizes)) {
      return; // A tensor of the right size keeps the strides that the caller chose.
    }
    if (!layout.strides.empty()) {
      tensor.as_strided_(layout.sizes, layout.strides);
    } else if (const auto format = layout.options.memory_format_opt()) {
      tensor.unsafeGetTensorImpl()->empty_tensor_restride(*format);
    }
  }

  Tensor own_;
  const Tensor* given_ = nullptr;
  Role role_ = Role::New;
};

// `Names` is DimnameList in the versions of PyTorch that have named tensors, and nothing in the others.
template <class Backend, class Op, std::size_t Count, class... Names>
struct WithOutputs final : Op {
  std::array<Output<Backend>, Count> outputs;
  typename Backend::Guard guard;

  void set_output_strided(
      int64_t index, IntArrayRef sizes, IntArrayRef strides, TensorOptions options, Names... names) override {
    provide(index, {sizes, strides, options, true}, names...);
  }

  void set_output_raw_strided(
      int64_t index, IntArrayRef sizes, IntArrayRef strides, TensorOptions options, Names... names) override {
    provide(index, {sizes, strides, options, false}, names...);
  }

  const Tensor& maybe_get_output(int64_t index) override { return outputs[index].target(); }

  void provide(int64_t index, const OutputLayout& layout, Names... names) {
    use_device(guard, layout.options.device());
    outputs[index].prepare(layout);
#if __has_include(<ATen/NamedTensorUtils.h>)
    (at::namedinference::propagate_names_if_nonempty(outputs[index].result(), names), ...);
#endif
    // A parent such as TensorIteratorBase keeps its own record of the output, once that exists.
    using Default = decltype(&at::impl::MetaBase::set_output_raw_strided);
    if constexpr (!std::is_same_v<decltype(&Op::set_output_raw_strided), Default>) {
      Op::set_output_raw_strided(index, layout.sizes, layout.strides, layout.options, names...);
    }
  }
};

template <class Backend, class Op, std::size_t Count>
#if __has_include(<ATen/NamedTensorUtils.h>)
using Structured = WithOutputs<Backend, Op, Count, at::DimnameList>;
#else
using Structured = WithOutputs<Backend, Op, Count>;
#endif
