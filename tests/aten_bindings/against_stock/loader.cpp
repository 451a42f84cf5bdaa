// Gives Python's ctypes the entry points of the generated bindings, which PyTorch's hand-written code would call.

#include <Python.h>

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

// A library may hold only some of the generated sources. The entry points of the others are then null, since the
// wheel hides its own.
#define OPTIONAL __attribute__((weak))
#define EXPORTED extern "C" __attribute__((visibility("default")))

namespace torch::autograd {

// The wheel hides its own variable of this name. `__torch_function__` is given the functions of this object.
PyObject* THPVariableFunctionsModule = nullptr;

OPTIONAL extern PyMethodDef variable_methods[];
OPTIONAL void gatherTorchFunctions_0(std::vector<PyMethodDef>&);
OPTIONAL void gatherTorchFunctions_1(std::vector<PyMethodDef>&);
OPTIONAL void gatherTorchFunctions_2(std::vector<PyMethodDef>&);
OPTIONAL void initFFTFunctions(PyObject*);
OPTIONAL void initLinalgFunctions(PyObject*);
OPTIONAL void initNestedFunctions(PyObject*);
OPTIONAL void initNNFunctions(PyObject*);
OPTIONAL void initSparseFunctions(PyObject*);
OPTIONAL void initSpecialFunctions(PyObject*);
OPTIONAL void initReturnTypes(PyObject*);

} // namespace torch::autograd

using namespace torch::autograd;

// Returns the table of the `torch` functions, which ends with an empty entry.
EXPORTED PyMethodDef* torch_functions(PyObject* owner) {
  THPVariableFunctionsModule = owner;
  static std::vector<PyMethodDef> table;
  table.clear();
  for (auto gather : {gatherTorchFunctions_0, gatherTorchFunctions_1, gatherTorchFunctions_2}) {
    if (gather) {
      gather(table);
    }
  }
  table.push_back({});
  return table.data();
}

EXPORTED PyMethodDef* tensor_methods() {
  return variable_methods;
}

// Adds `_nn`, `_return_types` and the others to a module, as PyTorch adds them to `torch._C`.
EXPORTED void add_submodules(PyObject* module) {
  for (auto init :
       {initReturnTypes,
        initFFTFunctions,
        initLinalgFunctions,
        initNestedFunctions,
        initNNFunctions,
        initSparseFunctions,
        initSpecialFunctions}) {
    if (init) {
      init(module);
    }
  }
}

namespace {

// On x86-64, a function of three parameters can forward a call that has only two.
using Binding = PyObject* (*)(PyObject*, PyObject*, PyObject*);

constexpr size_t kSlots = 2048;
std::array<Binding, kSlots> bindings;
std::array<int64_t, kSlots> calls;
int64_t total_calls = 0;
bool is_counting = false;

PyObject* count_and_call(size_t slot, PyObject* self, PyObject* args, PyObject* kwargs) {
  if (is_counting) {
    ++calls[slot];
    ++total_calls;
  }
  return bindings[slot](self, args, kwargs);
}

template <size_t Slot>
PyObject* counter(PyObject* self, PyObject* args, PyObject* kwargs) {
  return count_and_call(Slot, self, args, kwargs);
}

template <size_t... Slots>
constexpr std::array<Binding, kSlots> make_counters(std::index_sequence<Slots...>) {
  return {counter<Slots>...};
}

constexpr auto kCounters = make_counters(std::make_index_sequence<kSlots>());

} // namespace

// Returns a function that calls `binding`, and counts the call in `slot`.
EXPORTED Binding counted(Binding binding, size_t slot) {
  bindings.at(slot) = binding;
  return kCounters[slot];
}

// Turns the counting on or off, and returns the number of all calls counted so far.
EXPORTED int64_t set_counting(bool on) {
  is_counting = on;
  return total_calls;
}

EXPORTED int64_t calls_in(size_t slot) {
  return calls.at(slot);
}
