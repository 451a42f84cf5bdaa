#pragma once
// Calls an operator from Python without `torch.ops`, which takes longer to read its arguments than a small kernel runs.
// One function serves every operator. It takes only calls that no `__torch_function__` can see, and passes all others on
// to `torch.ops`. So does a call with a wrong argument, which then gets PyTorch's own error.
//
// The library neither includes nor links Python or libtorch_python, so one build serves every Python, and C++ programs.
// The module tells it where their functions are. Those of Python are all in its limited API.

#include <ATen/EmptyTensor.h>
#include <ATen/PythonTorchFunctionTLS.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/library.h>

#include <exception>
#include <utility>

namespace torchgen_lib::python {
namespace {

struct Object;
using Size = std::ptrdiff_t;
// Returns the address of a function or an object, or null. module/direct_calls.py.in has the names.
using Find = void* (*)(const char* name);

// A `pybind11::object`, as a function returns it. The destructor is what makes the calling convention the same.
struct NewReference {
  ~NewReference() {}
  Object* object;
};

// A `PyMethodDef`.
struct Method {
  const char* name;
  Object* (*function)(Object* self, Object* const* arguments, Size positional, Object* keywords);
  int flags;
  const char* doc;
};
constexpr int kFastCallWithKeywords = 0x80 | 0x02;

struct {
  Object* (*new_function)(Method*, Object* self, Object* module);
  void* (*address_in)(Object* number);
  Object* (*number_of)(void* address);
  long long (*to_integer)(Object*, int* overflow);
  void (*add_reference)(Object*);
  void (*drop_reference)(Object*);
  void* (*release_lock)();
  void (*take_lock)(void* thread);
  Object* (*current_error)();
  void (*clear_error)();
  Object* (*call)(Object* function, Object* tuple, Object* keywords);
  Object* (*call_method)(Object*, const char* name, const char* format, ...);
  Size (*length)(Object*);
  Object* (*item)(Object* sequence, Size index);
  int (*set_contains)(Object* set, Object* member);
  Object* (*new_tuple)(Size);
  int (*give_to_tuple)(Object* tuple, Size index, Object* item);
  Object* (*borrow_from_tuple)(Object* tuple, Size index);
  Object* (*new_dict)();
  int (*set_in_dict)(Object* dict, Object* key, Object* value);

  c10::IValue (*to_value)(Object*, const c10::TypePtr&, std::optional<int32_t> list_size);
  NewReference (*to_object)(c10::IValue);

  Object* none;
  Object* true_object;
  Object* false_object;
  Object* int_type;
  Object* tensor_type;
  Object* parameter_type;
  Object* plain_types; // Those that have no `__torch_function__`, and no items.
  Object* sequence_types;
  Object* our_operators; // `torch.ops.torchgen_lib`
  Size header_size; // That of `PyObject`, which differs between builds of Python.
} api;

struct Operator {
  c10::OperatorHandle handle;
  Object* ordinary; // Its overload in `torch.ops`.
};

// An object's header ends with its type, and a tensor's object goes on with the tensor.
Object* type_of(Object* object) {
  return reinterpret_cast<Object**>(reinterpret_cast<char*>(object) + api.header_size)[-1];
}

const at::Tensor& tensor_in(Object* object) {
  return *reinterpret_cast<const at::Tensor*>(reinterpret_cast<char*>(object) + api.header_size);
}

bool is_plain_tensor(Object* object) {
  return type_of(object) == api.tensor_type || type_of(object) == api.parameter_type;
}

bool is_plain_value(Object* object) {
  return is_plain_tensor(object) || api.set_contains(api.plain_types, type_of(object)) == 1;
}

// Returns true if the object is a plain list or tuple, and `test` holds for each of its items.
template <class Test>
bool all_items(Object* object, Test test) {
  bool holds = api.set_contains(api.sequence_types, type_of(object)) == 1;
  const Size length = holds ? api.length(object) : 0;
  for (Size i = 0; holds && i < length; ++i) {
    Object* item = api.item(object, i);
    holds = item && test(item);
    api.drop_reference(item);
  }
  return holds;
}

// Adds a tensor, an integer or a bool to the values, if the object is exactly what the schema asks for.
template <class Values>
bool read_simple(Object* object, c10::TypeKind kind, Values& values) {
  if (kind == c10::TypeKind::TensorType && is_plain_tensor(object)) {
    values.emplace_back(tensor_in(object));
    return true;
  }
  if (kind == c10::TypeKind::BoolType && (object == api.true_object || object == api.false_object)) {
    values.emplace_back(object == api.true_object);
    return true;
  }
  if ((kind == c10::TypeKind::IntType || kind == c10::TypeKind::SymIntType) && type_of(object) == api.int_type) {
    int overflow = 0;
    const int64_t number = api.to_integer(object, &overflow);
    if (overflow == 0) {
      values.emplace_back(number);
      return true;
    }
  }
  return false;
}

// The same for a list of tensors or of integers.
bool read_simple_list(Object* object, const c10::Type& type, torch::jit::Stack& stack) {
  const auto* list_type = type.castRaw<c10::ListType>();
  if (!list_type) {
    return false;
  }
  const c10::TypeKind kind = list_type->getElementType()->kind();
  const bool has_integers = kind == c10::TypeKind::IntType || kind == c10::TypeKind::SymIntType;
  if (!has_integers && kind != c10::TypeKind::TensorType) {
    return false;
  }
  c10::impl::GenericList list(has_integers ? c10::TypePtr(c10::IntType::get()) : list_type->getElementType());
  if (!all_items(object, [&](Object* item) { return read_simple(item, kind, list); })) {
    return false;
  }
  stack.emplace_back(std::move(list));
  return true;
}

// Returns false if the call is one for `torch.ops`.
bool read_arguments(const c10::FunctionSchema& schema, Object* const* objects, torch::jit::Stack& stack) {
  stack.reserve(schema.arguments().size());
  for (const c10::Argument& argument : schema.arguments()) {
    Object* object = *objects++;
    const c10::TypePtr& type = argument.real_type();
    if (read_simple(object, type->kind(), stack) || read_simple_list(object, *type, stack)) {
      continue;
    }
    if (!is_plain_value(object) && !all_items(object, is_plain_value)) {
      return false;
    }
    try {
      stack.push_back(api.to_value(object, type, argument.N()));
    } catch (const std::exception&) {
      return false;
    }
  }
  return true;
}

Object* results_of(torch::jit::Stack& stack) {
  if (stack.empty()) {
    api.add_reference(api.none);
    return api.none;
  }
  if (stack.size() == 1) {
    return api.to_object(std::move(stack[0])).object;
  }
  Object* tuple = api.new_tuple(static_cast<Size>(stack.size()));
  try {
    for (size_t i = 0; tuple && i < stack.size(); ++i) {
      api.give_to_tuple(tuple, static_cast<Size>(i), api.to_object(std::move(stack[i])).object);
    }
  } catch (const std::exception&) {
    api.drop_reference(tuple);
    throw;
  }
  return tuple;
}

[[gnu::cold]] Object* call_ordinary(const Operator& op, Object* const* objects, Size positional, Object* keywords) {
  api.clear_error();
  Object* tuple = api.new_tuple(positional);
  Object* dict = tuple && keywords ? api.new_dict() : nullptr;
  bool is_ready = tuple && (dict || !keywords);
  for (Size i = 0; is_ready && i < positional; ++i) {
    api.add_reference(objects[i]);
    api.give_to_tuple(tuple, i, objects[i]);
  }
  for (Size i = 0; is_ready && keywords && i < api.length(keywords); ++i) {
    is_ready = api.set_in_dict(dict, api.borrow_from_tuple(keywords, i), objects[positional + i]) == 0;
  }
  Object* result = is_ready ? api.call(op.ordinary, tuple, dict) : nullptr;
  api.drop_reference(tuple);
  api.drop_reference(dict);
  return result;
}

thread_local std::exception_ptr error_to_raise;

void throw_error_to_raise(const c10::OperatorHandle& /*op*/, torch::jit::Stack* /*stack*/) {
  if (error_to_raise) {
    std::rethrow_exception(std::exchange(error_to_raise, nullptr));
  }
}

// Only pybind11 knows which Python exception each one of C++ becomes. So an operator throws it again under `torch.ops`.
[[gnu::cold]] Object* raise_in_python(std::exception_ptr error) {
  // A `__torch_dispatch__` that raises leaves its error with Python, and the C++ exception says only that.
  if (api.current_error()) {
    return nullptr;
  }
  static const std::string* const name = [] {
    auto* own_name = new std::string(c10::str("raise_for_", reinterpret_cast<uintptr_t>(&api)));
    auto* library = new torch::Library(torch::Library::FRAGMENT, "torchgen_lib", std::nullopt, __FILE__, __LINE__);
    library->def((*own_name + "() -> ()").c_str());
    library->impl(own_name->c_str(), torch::CppFunction::makeFromBoxedFunction<&throw_error_to_raise>());
    return own_name;
  }();
  const c10::impl::ForceDispatchKeyGuard without_modes(c10::DispatchKeySet{}, c10::DispatchKeySet{});
  error_to_raise = std::move(error);
  return api.call_method(api.our_operators, name->c_str(), nullptr);
}

// Lends a call the memory of the thread's last stack, which saves an allocation.
struct ReusedStack {
  ~ReusedStack() {
    values.clear();
    spare.swap(values);
  }

  static inline thread_local torch::jit::Stack spare_of_thread;
  torch::jit::Stack& spare = spare_of_thread;
  torch::jit::Stack values = std::move(spare);
};

// The module's functions pass every argument in the schema's order, so the keywords need not be read.
Object* call_operator(Object* self, Object* const* objects, Size positional, Object* keywords) {
  const auto& op = *static_cast<const Operator*>(api.address_in(self));
  const c10::FunctionSchema& schema = op.handle.schema();
  const auto count = static_cast<size_t>(positional + (keywords ? api.length(keywords) : 0));
  ReusedStack reused;
  torch::jit::Stack& stack = reused.values;
  if (count != schema.arguments().size() || at::impl::torch_function_mode_enabled() ||
      !read_arguments(schema, objects, stack)) {
    return call_ordinary(op, objects, positional, keywords);
  }

  // Dropping the last reference to a tensor but Python's takes Python's lock, so that must not be left to the kernel.
  c10::SmallVector<at::Tensor, 8> held;
  for (const c10::IValue& value : stack) {
    if (value.isTensor()) {
      held.push_back(value.toTensor());
    }
  }

  std::exception_ptr error;
  void* thread = api.release_lock();
  try {
    op.handle.callBoxed(stack);
  } catch (...) {
    error = std::current_exception();
    // It is empty if the thread is being ended, as Python does with daemon threads when it exits.
    if (!error) {
      throw;
    }
  }
  api.take_lock(thread);
  if (!error) {
    try {
      return results_of(stack);
    } catch (const std::exception&) {
      error = std::current_exception();
    }
  }
  return raise_in_python(std::move(error));
}

[[gnu::cold]] bool find_api(Find find) {
  const std::pair<void*, const char*> wanted[] = {
      {&api.new_function, "PyCFunction_NewEx"},
      {&api.address_in, "PyLong_AsVoidPtr"},
      {&api.number_of, "PyLong_FromVoidPtr"},
      {&api.to_integer, "PyLong_AsLongLongAndOverflow"},
      {&api.add_reference, "Py_IncRef"},
      {&api.drop_reference, "Py_DecRef"},
      {&api.release_lock, "PyEval_SaveThread"},
      {&api.take_lock, "PyEval_RestoreThread"},
      {&api.current_error, "PyErr_Occurred"},
      {&api.clear_error, "PyErr_Clear"},
      {&api.call, "PyObject_Call"},
      {&api.call_method, "PyObject_CallMethod"},
      {&api.length, "PySequence_Size"},
      {&api.item, "PySequence_GetItem"},
      {&api.set_contains, "PySet_Contains"},
      {&api.new_tuple, "PyTuple_New"},
      {&api.give_to_tuple, "PyTuple_SetItem"},
      {&api.borrow_from_tuple, "PyTuple_GetItem"},
      {&api.new_dict, "PyDict_New"},
      {&api.set_in_dict, "PyDict_SetItem"},
      // `torch::jit::toIValue` and `toPyObject`. If a version of torch changes their parameters, they are not found.
      {&api.to_value, "_ZN5torch3jit8toIValueEN8pybind116handleERKN3c104Type24SingletonOrSharedTypePtrIS4_EESt8optionalIiE"},
      {&api.to_object, "_ZN5torch3jit10toPyObjectEN3c106IValueE"},
      {&api.none, "None"},
      {&api.true_object, "True"},
      {&api.false_object, "False"},
      {&api.int_type, "int"},
      {&api.tensor_type, "Tensor"},
      {&api.parameter_type, "Parameter"},
      {&api.plain_types, "plain_types"},
      {&api.sequence_types, "sequence_types"},
      {&api.our_operators, "our_operators"},
  };
  for (const auto& [member, name] : wanted) {
    void* address = find(name);
    if (!address) {
      return false;
    }
    std::memcpy(member, &address, sizeof(address));
  }
  return true;
}

[[gnu::cold]] bool objects_are_laid_out_as_expected() {
  const at::Tensor tensor = at::detail::empty_cpu({0}, at::kFloat);
  Object* object = api.to_object(tensor).object;
  const bool are = type_of(object) == api.tensor_type && tensor_in(object).is_same(tensor);
  api.drop_reference(object);
  return are;
}

} // namespace
} // namespace torchgen_lib::python

// If several libraries are linked into one program, the linker keeps one copy of these.
#define TORCHGEN_LIB_FOR_PYTHON extern "C" __attribute__((weak, visibility("default")))

// Returns false if direct calls cannot be made with this Python and this torch.
TORCHGEN_LIB_FOR_PYTHON bool torchgen_lib_start_direct_calls(void* (*find)(const char*), std::ptrdiff_t header_size);
bool torchgen_lib_start_direct_calls(void* (*find)(const char*), std::ptrdiff_t header_size) {
  using namespace torchgen_lib::python;
  api.header_size = header_size;
  return find_api(find) && objects_are_laid_out_as_expected();
}

// Returns a Python function for an operator that exists. What it needs is never freed, as a library is never unloaded.
TORCHGEN_LIB_FOR_PYTHON void* torchgen_lib_direct_call(const char* name, const char* overload, void* ordinary);
void* torchgen_lib_direct_call(const char* name, const char* overload, void* ordinary) {
  using namespace torchgen_lib::python;
  static Method method{"call", &call_operator, kFastCallWithKeywords, nullptr};
  auto* op = new Operator{c10::Dispatcher::singleton().findSchemaOrThrow(name, overload), static_cast<Object*>(ordinary)};
  api.add_reference(op->ordinary);
  Object* self = api.number_of(op);
  return self ? api.new_function(&method, self, nullptr) : nullptr;
}

#undef TORCHGEN_LIB_FOR_PYTHON
