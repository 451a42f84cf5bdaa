// A binding below names an operator, and says where each of its arguments comes from:
//
//   return call(r, at::_ops::add_Tensor::call, 0, 1, 2);
//
// An `int` is a position in the Python signature. A pointer is a tensor that was read already, such as `self`. Any other
// value is passed as it is.
//
// `call` depends on the operator's C++ type alone, and is never inlined. So it is compiled once for all the operators of
// that type, which is what makes this file quick to compile.
namespace {

// Holds an argument or a result until the end of the statement that calls the operator.
template <class T>
struct Kept {
  T value;
};

template <class T>
Kept<T> keep(T value) {
  return {std::move(value)};
}

// A tensor that the operator reads or writes. It is a copy of the handle, and not a reference: making a tensor's second
// handle takes the GIL, which is cheap here and slow once the operator runs.
struct TensorArgument {
  at::Tensor tensor;

  operator at::Tensor&() {
    return tensor;
  }
};

// Converts the parsed argument at position `i` for a parameter of the type `Parameter`.
template <class Parameter>
auto read_position(PythonArgs& r, int i) {
  using T = std::decay_t<Parameter>;
  if constexpr (std::is_same_v<T, at::Tensor>) {
    return Kept<TensorArgument>{{r.tensor(i)}};
  } else if constexpr (std::is_same_v<T, std::optional<at::Tensor>>) {
    return keep(r.optionalTensor(i));
  } else if constexpr (std::is_same_v<T, at::TensorList> || std::is_same_v<T, at::ITensorListRef>) {
    return keep(r.tensorlist(i));
  } else if constexpr (std::is_same_v<T, c10::List<std::optional<at::Tensor>>>) {
    return keep(r.list_of_optional_tensors(i));
  } else if constexpr (std::is_same_v<T, at::Scalar>) {
    return Kept<at::Scalar>{r.scalar(i)};
  } else if constexpr (std::is_same_v<T, std::optional<at::Scalar>>) {
    return keep(r.scalarOptional(i));
  } else if constexpr (std::is_same_v<T, at::ArrayRef<at::Scalar>>) {
    return keep(r.scalarlist(i));
  } else if constexpr (std::is_same_v<T, int64_t> || std::is_same_v<T, at::DeviceIndex>) {
    return keep(static_cast<T>(r.toInt64(i)));
  } else if constexpr (std::is_same_v<T, std::optional<int64_t>>) {
    return keep(r.toInt64Optional(i));
  } else if constexpr (std::is_same_v<T, at::IntArrayRef>) {
    return keep(r.intlist(i));
  } else if constexpr (std::is_same_v<T, at::OptionalIntArrayRef>) {
    return keep(r.intlistOptional(i));
  } else if constexpr (std::is_same_v<T, c10::SymInt>) {
    return keep(r.toSymInt(i));
  } else if constexpr (std::is_same_v<T, std::optional<c10::SymInt>>) {
    return keep(r.toSymIntOptional(i));
  } else if constexpr (std::is_same_v<T, c10::SymIntArrayRef>) {
    return keep(r.symintlist(i));
  } else if constexpr (std::is_same_v<T, at::OptionalSymIntArrayRef>) {
    return keep(r.symintlistOptional(i));
  } else if constexpr (std::is_same_v<T, double>) {
    return keep(r.toDouble(i));
  } else if constexpr (std::is_same_v<T, std::optional<double>>) {
    return keep(r.toDoubleOptional(i));
  } else if constexpr (std::is_same_v<T, at::ArrayRef<double>>) {
    return keep(r.doublelist(i));
  } else if constexpr (std::is_same_v<T, std::optional<at::ArrayRef<double>>>) {
    return keep(r.doublelistOptional(i));
  } else if constexpr (std::is_same_v<T, bool>) {
    return keep(r.toBool(i));
  } else if constexpr (std::is_same_v<T, std::optional<bool>>) {
    return keep(r.toBoolOptional(i));
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    return keep(r.stringView(i));
  } else if constexpr (std::is_same_v<T, std::optional<std::string_view>>) {
    return keep(r.stringViewOptional(i));
  } else if constexpr (std::is_same_v<T, at::ScalarType>) {
    return keep(r.scalartype(i));
  } else if constexpr (std::is_same_v<T, std::optional<at::ScalarType>>) {
    return keep(r.scalartypeOptional(i));
  } else if constexpr (std::is_same_v<T, at::Layout>) {
    return keep(r.layout(i));
  } else if constexpr (std::is_same_v<T, std::optional<at::Layout>>) {
    return keep(r.layoutOptional(i));
  } else if constexpr (std::is_same_v<T, at::Device>) {
    return keep(r.device(i));
  } else if constexpr (std::is_same_v<T, std::optional<at::Device>>) {
    return keep(r.deviceOptional(i));
  } else if constexpr (std::is_same_v<T, at::MemoryFormat>) {
    return keep(r.memoryformat(i));
  } else if constexpr (std::is_same_v<T, std::optional<at::MemoryFormat>>) {
    return keep(r.memoryformatOptional(i));
  } else if constexpr (std::is_same_v<T, std::optional<at::Generator>>) {
    return keep(r.generator(i));
  } else if constexpr (std::is_same_v<T, at::QScheme>) {
    return keep(r.toQScheme(i));
  } else if constexpr (std::is_same_v<T, at::Storage>) {
    return keep(r.storage(i));
  } else {
    static_assert(std::is_same_v<T, at::Stream>, "Python cannot pass an argument of this type");
    return keep(r.stream(i));
  }
}

// The position of an optional parameter whose default is a value. That default also takes the place of `None`.
template <class T>
struct WithDefault {
  int position;
};

// Returns an object whose `value` is the operator's argument.
template <class Parameter, class Source>
auto read_source(PythonArgs& r, Source& source) {
  if constexpr (std::is_same_v<Source, int>) {
    return read_position<Parameter>(r, source);
  } else if constexpr (std::is_pointer_v<Source>) {
    return Kept<at::Tensor&>{*source};
  } else {
    return Kept<Source&>{source};
  }
}

template <class Parameter, class T>
auto read_source(PythonArgs& r, WithDefault<T>& source) {
  return read_position<T>(r, source.position);
}

// Reads the tuple that `out=` takes for an operator with several results.
template <int count>
C10_NOINLINE Kept<std::array<at::Tensor, count>> read_outs(PythonArgs& r, int i) {
  return {r.tensorlist_n<count>(i)};
}

// An operator's result, as it is kept until Python gets it. A single reference stays one: it points at an argument,
// which lives that long, and a copy would have to take the GIL.
template <class Result>
struct Owned {
  using type = Result;
};

template <class... Results>
struct Owned<std::tuple<Results...>> {
  using type = std::tuple<std::decay_t<Results>...>;
};

template <>
struct Owned<void> {
  using type = std::nullptr_t;
};

// pybind11's guard would do, but it also looks up pybind11's own state in each call.
struct WithoutGil {
  PyThreadState* const thread = PyEval_SaveThread();

  ~WithoutGil() {
    PyEval_RestoreThread(thread);
  }
};

template <class Result, class... Parameters, class... Values>
Kept<typename Owned<Result>::type> run_operator(Result (*function)(Parameters...), Values&&... values) {
  const WithoutGil without_gil;
  if constexpr (std::is_void_v<Result>) {
    function(std::forward<Values>(values)...);
    return {nullptr};
  } else {
    return {function(std::forward<Values>(values)...)};
  }
}

template <class T>
PyObject* to_python(Kept<T>&& result) {
  if constexpr (std::is_null_pointer_v<T>) {
    Py_RETURN_NONE;
  } else {
    return torch::autograd::utils::wrap(std::forward<T>(result.value));
  }
}

template <class T>
PyObject* to_python(PyTypeObject* named_tuple, Kept<T>&& result) {
  return torch::autograd::utils::wrap(named_tuple, std::forward<T>(result.value));
}

template <class Result, class... Parameters, class... Sources>
C10_NOINLINE PyObject* call(PythonArgs& r, Result (*function)(Parameters...), Sources... sources) {
  return to_python(run_operator(function, read_source<Parameters>(r, sources).value...));
}

// As above, for an operator whose results have names.
template <class Result, class... Parameters, class... Sources>
C10_NOINLINE PyObject* call(
    PythonArgs& r, PyTypeObject* named_tuple, Result (*function)(Parameters...), Sources... sources) {
  return to_python(named_tuple, run_operator(function, read_source<Parameters>(r, sources).value...));
}

// An in-place foreach operator returns nothing. Its Python function returns the list that it was given.
template <class... Parameters, class... Sources>
C10_NOINLINE PyObject* call_and_return_list(PythonArgs& r, void (*function)(Parameters...), Sources... sources) {
  run_operator(function, read_source<Parameters>(r, sources).value...);
  return Py_NewRef(r.args[0]);
}

// The signatures of one Python function. PyTorch's parser for them is built at the first call.
class Signatures {
 public:
  constexpr Signatures(c10::ArrayRef<const char*> texts, bool traceable) : texts_(texts), traceable_(traceable) {}

  // Finds the signature that fits the arguments, and hands them to `run` or to `__torch_function__`.
  template <int argument_slots, class Run>
  C10_NOINLINE PyObject* parse_and_run(Run* run, PyObject* self, PyObject* args, PyObject* kwargs) {
    HANDLE_TH_ERRORS
    ParsedArgs<argument_slots> storage;
    PythonArgs r = parser().parse(self, args, kwargs, storage);
    if (r.has_torch_function()) {
      return handle_torch_function(r, self, args, kwargs, ${module_object}, "${module_name}");
    }
    if constexpr (std::is_invocable_v<Run, PythonArgs&>) {
      return run(r);
    } else {
      return run(r, const_cast<at::Tensor*>(&THPVariable_Unpack(self)));
    }
    END_HANDLE_TH_ERRORS
  }

 private:
  PythonArgParser& parser() {
    PythonArgParser* built = parser_.load(std::memory_order_acquire);
    if (!built) {
      // Without the GIL, two threads may each build one. Either will do, and neither is ever freed.
      built = new PythonArgParser(std::vector<std::string>(texts_.begin(), texts_.end()), traceable_);
      parser_.store(built, std::memory_order_release);
    }
    return *built;
  }

  c10::ArrayRef<const char*> texts_;
  bool traceable_;
  std::atomic<PythonArgParser*> parser_{nullptr};
};

// Runs a function that has no parameters. Nothing is parsed, so any arguments are ignored.
template <class Result, class... NamedTuple>
C10_NOINLINE PyObject* call_without_arguments(Result (*function)(), NamedTuple... get_named_tuple) {
  HANDLE_TH_ERRORS
  return to_python(get_named_tuple()..., run_operator(function));
  END_HANDLE_TH_ERRORS
}

// Runs a method that has no parameter but `self`.
template <class Result, class Self, class... NamedTuple>
C10_NOINLINE PyObject* call_without_arguments(
    PyObject* self, const char* name, Result (*function)(Self), NamedTuple... get_named_tuple) {
  HANDLE_TH_ERRORS
  if (has_torch_function(self)) {
    return handle_torch_function(self, name);
  }
  return to_python(get_named_tuple()..., run_operator(function, const_cast<at::Tensor&>(THPVariable_Unpack(self))));
  END_HANDLE_TH_ERRORS
}

} // namespace
