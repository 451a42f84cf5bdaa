#pragma once
// Walks over the tensors in an argument or a result, and describes them in error messages.

#include <torchgen_lib/stable/types.h>

#include <array>
#include <atomic>
#include <sstream>

// PyTorch hides its stable classes, and so must any class that holds one.
#pragma GCC visibility push(hidden)
// gcc warns that a lambda in a template is not hidden like the tensor that it captures, though it has no linkage.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wattributes"

namespace torchgen_lib::stable {

using torch::stable::Device;
using torch::stable::Tensor;

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;

template <class... Parts, template <class...> class Template>
inline constexpr bool is_a<Template<Parts...>, Template> = true;

// Calls `visit` with each tensor in the value, which may be optional, a list or a tuple.
template <class Value, class Visit>
C10_ALWAYS_INLINE void for_each_tensor(Value&& value, Visit&& visit) {
  using Type = std::remove_cvref_t<Value>;
  if constexpr (std::is_same_v<Type, Tensor>) {
    visit(value);
  } else if constexpr (is_a<Type, std::optional>) {
    if (value.has_value()) {
      stable::for_each_tensor(*value, visit);
    }
  } else if constexpr (is_a<Type, std::vector>) {
    for (auto&& item : value) {
      stable::for_each_tensor(item, visit);
    }
  } else if constexpr (is_a<Type, std::tuple>) {
    std::apply([&](auto&... parts) { (stable::for_each_tensor(parts, visit), ...); }, value);
  }
}

// Each question to PyTorch is a call into its library. A tensor's own `layout`, `device` and `scalar_type` ask for the
// number of each candidate in turn, which would show in a small kernel. So the numbers are asked for once.
inline const int32_t kStrided = aoti_torch_layout_strided();
inline const int32_t kCpu = aoti_torch_device_type_cpu();
inline const int32_t kMeta = aoti_torch_device_type_meta();

C10_ALWAYS_INLINE int32_t ask(AOTITorchError (*question)(AtenTensorHandle, int32_t*), const Tensor& tensor) {
  int32_t answer = 0;
  TORCH_ERROR_CODE_CHECK(question(tensor.get(), &answer));
  return answer;
}

C10_ALWAYS_INLINE bool is_strided(const Tensor& tensor) {
  return ask(aoti_torch_get_layout, tensor) == kStrided;
}

C10_ALWAYS_INLINE bool is_meta(const Tensor& tensor) {
  return ask(aoti_torch_get_device_type, tensor) == kMeta;
}

C10_ALWAYS_INLINE Device device_of(const Tensor& tensor) {
  return ask(aoti_torch_get_device_type, tensor) == kCpu ? Device(torch::headeronly::kCPU) : tensor.device();
}

inline torch::headeronly::ScalarType dtype_of(const Tensor& tensor) {
  // One more than the enum's value for each of PyTorch's numbers, or 0 until that is first seen.
  static std::array<std::atomic<int>, 256> known;
  auto& entry = known.at(ask(aoti_torch_get_dtype, tensor));
  if (C10_UNLIKELY(entry == 0)) {
    entry = static_cast<int>(tensor.scalar_type()) + 1;
  }
  return static_cast<torch::headeronly::ScalarType>(entry - 1);
}

inline const char* name_of(torch::headeronly::DeviceType type) {
  using Type = torch::headeronly::DeviceType;
  switch (type) {
    case Type::CPU: return "cpu";
    case Type::CUDA: return "cuda";
    case Type::Meta: return "meta";
    case Type::MPS: return "mps";
    case Type::XPU: return "xpu";
    default: return "privateuseone";
  }
}

// Prints a value as ATen would. A tensor is shown by its dtype and its shape.
template <class Value>
void show(std::ostream& out, const Value& value) {
  if constexpr (std::is_same_v<Value, Tensor>) {
    stable::show(out << value.scalar_type(), value.sizes());
  } else if constexpr (std::is_same_v<Value, Device>) {
    out << name_of(value.type()) << (value.has_index() ? ":" + std::to_string(value.index()) : "");
  } else if constexpr (is_a<Value, std::optional>) {
    value ? stable::show(out, *value) : stable::show(out, "None");
  } else if constexpr (requires { out << value; }) {
    out << value;
  } else if constexpr (std::is_enum_v<Value>) {
    out << static_cast<int>(value);
  } else {
    out << "[";
    for (std::size_t i = 0; i < value.size(); ++i) {
      stable::show(out << (i == 0 ? "" : ", "), value[i]);
    }
    out << "]";
  }
}

template <class... Words>
[[gnu::cold]] std::string text(const Words&... words) {
  std::ostringstream out;
  (stable::show(out, words), ...);
  return out.str();
}

// Python sees a RuntimeError.
template <class... Words>
[[noreturn, gnu::cold]] C10_NOINLINE void fail(const Words&... words) {
  throw std::runtime_error(stable::text(words...));
}

} // namespace torchgen_lib::stable

#pragma GCC diagnostic pop
#pragma GCC visibility pop
