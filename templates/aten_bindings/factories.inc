namespace {

// The keyword arguments that every factory has, in the order of its Python signature.
struct FactoryOptions {
  std::optional<at::ScalarType> dtype;
  std::optional<at::Layout> layout;
  std::optional<at::Device> device;
  bool pin_memory;
  bool requires_grad;
};

// Reads the options, of which `dtype` is at position `first`. One that is absent stays empty, as `zeros_like` needs.
[[maybe_unused]] C10_NOINLINE FactoryOptions read_given_options(PythonArgs& r, int first) {
  return {
      r.scalartypeOptional(first),
      r.layoutOptional(first + 1),
      r.deviceOptional(first + 2),
      r.toBool(first + 3),
      r.toBool(first + 4)};
}

// As above, for a factory that has no tensor to take them from. An absent device is the default device.
[[maybe_unused]] C10_NOINLINE FactoryOptions read_options(
    PythonArgs& r, int first, std::optional<at::ScalarType> dtype = {}, std::optional<at::Layout> layout = {}) {
  FactoryOptions options = read_given_options(r, first);
  if (!options.dtype) {
    options.dtype = dtype;
  }
  if (!options.layout) {
    options.layout = layout;
  }
  if (!options.device) {
    options.device = torch::tensors::get_default_device();
  }
  return options;
}

// Starts CUDA, or another accelerator that starts at its first use.
[[maybe_unused]] C10_NOINLINE void initialize_device(std::optional<at::Device> device) {
  torch::utils::maybe_initialize_device(device);
}

template <class... Parameters, class... Values>
Kept<at::Tensor> run_factory(bool requires_grad, at::Tensor (*function)(Parameters...), Values&&... values) {
  const WithoutGil without_gil;
  const at::AutoDispatchBelowADInplaceOrView without_history;
  return {make_variable(function(std::forward<Values>(values)...), requires_grad)};
}

// Calls a factory such as `zeros`, whose result is a leaf even if an argument requires a gradient.
template <class... Parameters, class... Sources>
C10_NOINLINE PyObject* call_factory(
    PythonArgs& r, bool requires_grad, at::Tensor (*function)(Parameters...), Sources... sources) {
  return to_python(run_factory(requires_grad, function, read_source<Parameters>(r, sources).value...));
}

template <class T>
PyObject* set_requires_grad_and_wrap(bool requires_grad, Kept<T>&& result) {
  result.value.set_requires_grad(requires_grad);
  return to_python(std::move(result));
}

// Calls a factory's out= form, or a method such as `new_zeros`.
template <class Result, class... Parameters, class... Sources>
C10_NOINLINE PyObject* call_and_set_requires_grad(
    PythonArgs& r, bool requires_grad, Result (*function)(Parameters...), Sources... sources) {
  return set_requires_grad_and_wrap(
      requires_grad, run_operator(function, read_source<Parameters>(r, sources).value...));
}

} // namespace
