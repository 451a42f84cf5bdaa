// The kernels of ops.yaml. The test appends those of the drawn schemas.

#include <ATen/ops/arange.h>
#include <ATen/ops/ones.h>
#include <torch/custom_class.h>

#include "forwarding.h"
#include "ops_native.h"

using at::Tensor;

struct Counter : torch::CustomClassHolder {
  explicit Counter(int64_t count) : count(count) {}
  int64_t count;
};

static const auto counter_class =
    torch::class_<Counter>("myops", "Counter").def(torch::init<int64_t>()).def_readonly("count", &Counter::count);

torch::jit::Stack forwarding::call_python(const char* name, const char* overload, torch::jit::Stack stack) {
  const auto op = c10::Dispatcher::singleton().findSchemaOrThrow((std::string("python::") + name).c_str(), overload);
  op.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), &stack);
  return stack;
}

namespace myops::native {

using BoxedCounter = torchgen_lib::Boxed<"__torch__.torch.classes.myops.Counter">;

BoxedCounter successor(const BoxedCounter& counter) {
  return c10::make_intrusive<Counter>(counter.to<c10::intrusive_ptr<Counter>>()->count + 1);
}

std::string joined(at::ArrayRef<std::string_view> words, std::optional<at::ArrayRef<std::string_view>> more) {
  const std::vector<std::string> reusing_freed_memory(64, std::string(40, '?'));
  return c10::Join("", words) + c10::Join("", more.value_or(words));
}

std::string show(
    int64_t bits,
    at::ScalarType dtype,
    at::Device device,
    const c10::List<bool>& flags,
    at::ArrayRef<double> scales,
    c10::complex<double> turn,
    at::IntArrayRef stride,
    at::IntArrayRef size) {
  return c10::str(bits, " ", dtype, " ", device, " ", c10::IValue(flags), " ", scales, " ", turn, " ", stride, size);
}

std::string show_from_cpp() {
  return myops::show();
}

Tensor steps_cpu(int64_t n, std::optional<at::Device> /*device*/) {
  return at::arange(n);
}

Tensor steps_meta(int64_t n, std::optional<at::Device> /*device*/) {
  return at::ones({n}, at::kMeta);
}

Tensor steps_on_cpu(int64_t n) {
  return at::arange(n);
}

Tensor total_cpu(const c10::Dict<std::string, Tensor>& terms) {
  c10::complex<float> total = 0;
  for (const auto& term : terms) {
    total += *term.value().data_ptr<c10::complex<float>>();
  }
  return at::ones({}, at::kComplexFloat).mul_(total);
}

std::tuple<Tensor, Tensor> fill_cpu(const Tensor& x, const std::optional<Tensor>& out, bool keeps_its_word) {
  return {out.has_value() && keeps_its_word ? out->copy_(x) : x.clone(), x};
}

Tensor product_cpu(at::TensorList pair, const torchgen_lib::Boxed<"SymBool[]">& negates) {
  return pair[0].mul(pair[1]).mul(negates.value.toListRef()[0].toBool() ? -1 : 1);
}

void add_to_cpu(Tensor& total, double lambda) {
  total.add_(lambda);
}

Tensor delete_op(const Tensor& self, int64_t new_) {
  return self.add(new_);
}

Tensor twin(const Tensor& self, int64_t n) {
  return self.mul(n);
}

Tensor twin_again(const Tensor& self, int64_t n) {
  return self.mul(-n);
}

} // namespace myops::native
