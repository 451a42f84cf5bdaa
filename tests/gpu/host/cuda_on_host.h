#pragma once
// Stands in for the part of CUDA that the generated code of a ufunc uses. A CUDA tensor's memory is then the host's.

#include <ATen/EmptyTensor.h>
#include <ATen/TensorIterator.h>
#include <ATen/core/Tensor.h>
#include <ATen/detail/FunctionTraits.h>
#include <c10/core/CPUAllocator.h>
#include <c10/core/DynamicCast.h>

#define __device__

// Returns a tensor over the same memory that claims to be on this device.
inline at::Tensor relabelled(const at::TensorBase& tensor, at::Device device) {
  const auto& memory = tensor.storage();
  const auto release = [](void* owner) { delete static_cast<c10::Storage*>(owner); };
  at::DataPtr data(memory.mutable_data(), new c10::Storage(memory), release, device);
  c10::Storage storage(c10::Storage::use_byte_size_t(), memory.nbytes(), std::move(data));
  const auto key = device.is_cpu() ? c10::DispatchKey::CPU : c10::DispatchKey::CUDA;
  auto result = at::detail::make_tensor<c10::TensorImpl>(std::move(storage), c10::DispatchKeySet(key), tensor.dtype());
  result.unsafeGetTensorImpl()->set_sizes_and_strides(tensor.sizes(), tensor.strides(), tensor.storage_offset());
  return result;
}

namespace c10::cuda {

struct OptionalCUDAGuard {
  std::optional<Device> current_device() const { return std::nullopt; }
  void reset_device(Device) {}
};

} // namespace c10::cuda

namespace at::detail {

inline Tensor empty_cuda(IntArrayRef sizes, const TensorOptions& options) {
  return relabelled(empty_cpu(sizes, options.device(kCPU)), options.device());
}

inline Tensor empty_strided_cuda(IntArrayRef sizes, IntArrayRef strides, const TensorOptions& options) {
  return relabelled(empty_strided_cpu(sizes, strides, options.device(kCPU)), options.device());
}

} // namespace at::detail

namespace torchgen_lib::cuda_loops {

template <class Functor, size_t... Input>
auto element(const Functor& functor, const at::TensorIteratorBase& iter, char** data, std::index_sequence<Input...>) {
  using Inputs = typename function_traits<Functor>::ArgsTuple;
  return functor(c10::fetch_and_cast<std::tuple_element_t<Input, Inputs>>(iter.dtype(Input + 1), data[Input + 1])...);
}

// It demands of the iterator what ATen's `gpu_kernel` does.
template <class Functor>
void launch(at::TensorIteratorBase& iter, const Functor& functor) {
  constexpr int kInputs = function_traits<Functor>::arity;
  TORCH_CHECK(iter.ninputs() == kInputs, "the functor takes other inputs than the iterator has");
  for (int operand = 0; operand <= kInputs; ++operand) {
    TORCH_CHECK(iter.device(operand).is_cuda(), "operand ", operand, " is not on the GPU");
  }
  const auto loop = [&](char** starts, const int64_t* strides, int64_t count) {
    for (int64_t index = 0; index < count; ++index) {
      char* data[kInputs + 1];
      for (int operand = 0; operand <= kInputs; ++operand) {
        data[operand] = starts[operand] + index * strides[operand];
      }
      c10::cast_and_store(iter.dtype(0), data[0], element(functor, iter, data, std::make_index_sequence<kInputs>()));
    }
  };
  iter.serial_for_each(loop, {0, iter.numel()});
}

} // namespace torchgen_lib::cuda_loops
