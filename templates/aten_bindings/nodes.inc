// The getters of the values that a node has saved. There is one for each type of value, and not one for each value: an
// attribute's closure says which field of the node to read.
namespace {

template <class T>
constexpr bool kIsVector = false;
template <class T>
constexpr bool kIsVector<std::vector<T>> = true;

template <class T>
constexpr bool kIsOptionalArray = false;
template <class T>
constexpr bool kIsOptionalArray<c10::OptionalArray<T>> = true;

template <class T>
constexpr bool kIsOptional = false;
template <class T>
constexpr bool kIsOptional<std::optional<T>> = true;

// Returns a saved value as a Python object. If `raw`, a tensor is not unpacked, so that hooks can be set on it.
template <bool raw, class T>
py::object saved_to_python(const T& value, const THPCppFunction& owner) {
  if constexpr (std::is_same_v<T, SavedVariable> && raw) {
    return py::cast(value, py::return_value_policy::reference);
  } else if constexpr (std::is_same_v<T, SavedVariable>) {
    return py::reinterpret_steal<py::object>(THPVariable_Wrap(value.unpack(owner.cdata)));
  } else if constexpr (kIsVector<T>) {
    py::tuple items(value.size());
    for (size_t i = 0; i < value.size(); ++i) {
      items[i] = saved_to_python<raw>(value[i], owner);
    }
    return items;
  } else if constexpr (kIsOptionalArray<T>) {
    return saved_to_python<raw>(value.list, owner);
  } else if constexpr (kIsOptional<T>) {
    return value ? saved_to_python<raw>(*value, owner) : py::none();
  } else if constexpr (std::is_same_v<T, at::Scalar>) {
    if (value.isComplex()) {
      const auto number = value.toComplexDouble();
      return py::reinterpret_steal<py::object>(PyComplex_FromDoubles(number.real(), number.imag()));
    }
    if (value.isFloatingPoint()) {
      return py::float_(value.toDouble());
    }
    if (value.isBoolean()) {
      return py::bool_(value.toBool());
    }
    return py::int_(value.toLong());
  } else if constexpr (std::is_same_v<T, c10::SymInt>) {
    const std::optional<int64_t> known = value.maybe_as_int();
    return known ? saved_to_python<raw>(*known, owner) : py::cast(value);
  } else if constexpr (std::is_same_v<T, int64_t>) {
    // PyTorch shows a saved integer as unsigned, so `dim=-1` reads as 2**64 - 1. Programs correct for that themselves.
    return py::int_(static_cast<uint64_t>(value));
  } else {
    return py::cast(value);
  }
}

// `Node` lacks the field, but this pointer is only ever used with the subclass that has it.
template <class T, auto field>
T Node::*field_of_node = static_cast<T Node::*>(field);

template <bool raw, class T>
PyObject* get_saved(PyObject* self, void* field) {
  HANDLE_TH_ERRORS
  const auto& owner = *reinterpret_cast<THPCppFunction*>(self);
  const T& value = (*owner.cdata).*(*static_cast<T Node::**>(field));
  return saved_to_python<raw>(value, owner).release().ptr();
  END_HANDLE_TH_ERRORS
}

// A list that backward has released is empty, so a flag tells it from a list that was saved empty.
template <bool raw, class T, auto released>
PyObject* get_saved_list(PyObject* self, void* field) {
  const Node& node = *reinterpret_cast<THPCppFunction*>(self)->cdata;
  if (node.*static_cast<bool Node::*>(released)) {
    PyErr_SetString(PyExc_RuntimeError, ERR_BACKWARD_TWICE);
    return nullptr;
  }
  return get_saved<raw, T>(self, field);
}

} // namespace

// Each gives the members of a `PyGetSetDef` that follow its name.
#define SAVED(raw, field) get_saved<raw, decltype(field)>, nullptr, nullptr, &field_of_node<decltype(field), &field>
#define SAVED_LIST(raw, field, released) \
  get_saved_list<raw, decltype(field), &released>, nullptr, nullptr, &field_of_node<decltype(field), &field>
