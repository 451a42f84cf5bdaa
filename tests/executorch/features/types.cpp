// Calls the wrappers of types.yaml with hand-made values, and prints what the kernels got and what the stack then holds.

#include <iostream>
#include <stdexcept>
#include <vector>

#include <executorch/extension/tensor/tensor_ptr.h>
#include <executorch/runtime/kernel/operator_registry.h>
#include <executorch/runtime/platform/profiler.h>
#include <executorch/runtime/platform/runtime.h>

#include "Functions.h"
#include "RegisterKernels.h"
#include "selected_op_variants.h"
#include "tracer.h"

using namespace executorch::aten;
using executorch::runtime::BoxedEvalueList;
using executorch::runtime::EValue;
using Context = executorch::runtime::KernelRuntimeContext;
using std::optional;

static_assert(should_include_kernel_dtype("fill_", ScalarType::Int));
static_assert(!should_include_kernel_dtype("fill_", ScalarType::Double));

namespace {

bool is_profiling = false;

int& first(const Tensor& tensor) { return *tensor.mutable_data_ptr<int>(); }

template <typename T> void show(const ArrayRef<T>& list);
template <typename T> void show(const optional<T>& value);

void show(const Tensor& tensor) { std::cout << "tensor:" << first(tensor); }
void show(const Device& device) { std::cout << "device:" << static_cast<int>(device.type()); }
void show(const Scalar& s) { s.isFloatingPoint() ? std::cout << s.to<double>() : std::cout << s.to<int64_t>(); }

template <typename T> void show(const T& value) {
  if constexpr (std::is_enum_v<T>) std::cout << static_cast<int>(value);
  else std::cout << std::boolalpha << value;
}

template <typename T> void show(const optional<T>& value) {
  if (value) show(*value);
  else std::cout << "none";
}

template <typename T> void show(const ArrayRef<T>& list) {
  std::cout << "[";
  for (const T& item : list) show(item), std::cout << ",";
  std::cout << "]";
}

template <typename... Values> void print(const char* name, const Values&... values) {
  std::cout << name;
  ((std::cout << " ", show(values)), ...);
  std::cout << std::endl;
}

struct Call {
  Call(const char* name, std::vector<EValue> given, executorch::runtime::EventTracer* tracer = nullptr)
      : values(std::move(given)), context(tracer) {
    for (EValue& value : values) stack.push_back(&value);
    executorch::runtime::get_op_function_from_registry(name).get()(context, {stack.data(), stack.size()});
  }
  int error() const { return static_cast<int>(context.failure_state()); }

  std::vector<EValue> values;
  std::vector<EValue*> stack;
  Context context;
};

EValue Int(int64_t value) { return EValue(value); }

} // namespace

// In place of the runtime's, which the wheel is built without.
executorch::runtime::ExecutorchProfiler::ExecutorchProfiler(const char* name) {
  if (is_profiling) print("profiler", name);
}
executorch::runtime::ExecutorchProfiler::~ExecutorchProfiler() {}

namespace t::native {

Tensor& numbers_out(Context&, const Scalar& s, int64_t i, int64_t n, double f, bool b, std::string_view text, Tensor& out) {
  print("numbers", s, i, n, f, b, text, out);
  return out;
}

void enums(Context&, ScalarType dtype, MemoryFormat format, Layout layout, Device device) {
  print("enums", dtype, format, layout, device);
}

void lists(Context&, TensorList tensors, ArrayRef<optional<Tensor>> indices, ArrayRef<int64_t> ints,
           ArrayRef<int64_t> sizes, ArrayRef<double> floats, ArrayRef<bool> bools) {
  print("lists", tensors, indices, ints, sizes, floats, bools);
}

void optionals(Context&, const optional<Tensor>& t, const optional<Scalar>& s, optional<int64_t> i, optional<int64_t> n,
               optional<double> f, optional<bool> b, optional<std::string_view> text) {
  print("optionals", t, s, i, n, f, b, text);
}

void optional_enums(Context&, optional<ScalarType> dtype, optional<MemoryFormat> format, optional<Layout> layout,
                    optional<Device> device) {
  print("optional_enums", dtype, format, layout, device);
}

void optional_lists(Context&, optional<ArrayRef<int64_t>> ints, optional<ArrayRef<int64_t>> sizes,
                    optional<ArrayRef<double>> floats, optional<ArrayRef<bool>> bools) {
  print("optional_lists", ints, sizes, floats, bools);
}

std::tuple<Tensor, Scalar, int64_t, int64_t, double, bool> results(Context&, const Tensor& self) {
  return {self, 1.5, 2, 3, 4.5, true};
}

int64_t clash(Context&, int64_t a, int64_t b, int64_t c, int64_t d) { return a * 1000 + b * 100 + c * 10 + d; }

std::tuple<Tensor&, Tensor&> pair_out(Context&, const Tensor& self, Tensor& a, Tensor& b) {
  first(a) = first(self) + 10;
  first(b) = first(self) + 20;
  return {a, b};
}

void split_out(Context&, const Tensor& self, TensorList out) { first(out[1]) = first(self) + 30; }

Tensor& fill_(Context&, Tensor& self, int64_t value) {
  first(self) = value;
  return self;
}

void throws(Context&) { throw std::runtime_error("no luck"); }

} // namespace t::native

int main() {
  executorch::runtime::runtime_init();
  const size_t before = executorch::runtime::get_registered_kernels().size();
  const bool was_there = executorch::runtime::registry_has_op_function("t::throws");
  const auto error = torch::executor::register_types();
  print("registered", was_there, error, executorch::runtime::get_registered_kernels().size() - before);

  using executorch::extension::make_tensor_ptr;
  const auto one = make_tensor_ptr(std::vector<int>{1}), two = make_tensor_ptr(std::vector<int>{2});
  const auto three = make_tensor_ptr(std::vector<int>{3});
  EValue a(*one), b(*two), c(*three), none, five = Int(5), six = Int(6), seven = Int(7);

  ArrayRef<char> characters("hello", 4);
  const double float_items[] = {0.25, 0.75};
  const bool bool_items[] = {true, false};
  ArrayRef<double> floats(float_items);
  ArrayRef<bool> bools(bool_items);
  EValue *boxed_ints[] = {&five, &six, &seven}, *boxed_tensors[] = {&b, &c}, *boxed_indices[] = {&none, &a};
  int64_t int_items[2], size_items[2];
  Tensor tensor_items[] = {*one, *one};
  optional<Tensor> index_items[2];
  BoxedEvalueList<int64_t> ints(boxed_ints, int_items, 2), sizes(boxed_ints + 1, size_items, 2);
  BoxedEvalueList<Tensor> tensors(boxed_tensors, tensor_items, 2);
  BoxedEvalueList<optional<Tensor>> indices(boxed_indices, index_items, 2);

  Call("t::numbers.out", {1.5, Int(2), Int(3), 4.5, true, &characters, a, a});
  Call("t::enums", {Int(6), Int(1), Int(0), Int(0), none});
  Call("t::lists", {&tensors, &indices, &ints, &sizes, &floats, &bools, none});
  Call("t::optionals", {a, Int(8), Int(2), Int(3), 4.5, false, &characters, none});
  Call("t::optionals", std::vector<EValue>(8));
  Call("t::optional_enums", {Int(6), Int(1), Int(0), Int(0), none});
  Call("t::optional_enums", std::vector<EValue>(5));
  Call("t::optional_lists", {&ints, &sizes, &floats, &bools, none});
  Call("t::optional_lists", std::vector<EValue>(5));

  const auto r = Call("t::results", {b, none, none, none, none, none, none}).values;
  print("results", r[1].toTensor(), r[2].toScalar(), r[3].toInt(), r[4].toInt(), r[5].toDouble(), r[6].toBool());
  print("clash", Call("t::clash", {Int(1), Int(2), Int(3), Int(4), none}).values[4].toInt());
  print("split", Call("t::split.out", {a, &tensors, none}).stack[2]->toTensorList());
  print("fill", Call("t::fill_", {a, Int(9), none}).values[2].toTensor(), *one);
  Context context;
  print("function", torch::executor::t::fill_(context, *one, 4));

  print("too_few", Call("t::fill_", {a, Int(0)}).error(), *one);
  print("too_many", Call("t::fill_", {a, Int(0), none, none}).error(), *one);
  print("throws", Call("t::throws", {none}).error());

  Tracer tracer;
  is_profiling = true;
  print("pair", Call("t::pair.out", {a, b, c, &tensors}, &tracer).error());
}
