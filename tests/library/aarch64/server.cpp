// Calls the operators that myops.py asks for on stdin, and answers on stdout. That file describes the messages.

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/empty_strided.h>

#include <cstdlib>
#include <iostream>
#include <string>
#include <unordered_map>
#include <vector>

namespace {

template <class T>
T next() {
  T value{};
  std::cin >> value;
  return value;
}

// Unlike a stream, this reads "inf" and "nan".
double next_double() {
  return std::strtod(next<std::string>().c_str(), nullptr);
}

at::Tensor next_tensor() {
  const auto dtype = static_cast<at::ScalarType>(next<int>());
  std::vector<int64_t> sizes(next<size_t>()), strides(sizes.size());
  for (size_t i = 0; i < sizes.size(); ++i) {
    std::cin >> sizes[i] >> strides[i];
  }
  at::Tensor tensor = at::empty_strided(sizes, strides, dtype);
  std::cin.ignore(1).read(static_cast<char*>(tensor.data_ptr()), tensor.storage().nbytes());
  return tensor;
}

c10::IValue next_value() {
  const auto type = next<std::string>();
  if (type == "Tensor") {
    return next_tensor();
  }
  if (type == "bool") {
    return next<bool>();
  }
  if (type == "int") {
    const auto digits = next<std::string>();
    return digits[0] == '-' ? at::Scalar(int64_t{std::stoll(digits)}) : at::Scalar(uint64_t{std::stoull(digits)});
  }
  const double real = next_double();
  return type == "float" ? c10::IValue(real) : c10::IValue(c10::complex<double>(real, next_double()));
}

at::Tensor call(const std::string& name) {
  torch::jit::Stack stack(next<size_t>());
  const auto keyword_count = next<size_t>();
  for (auto& value : stack) {
    value = next_value();
  }
  std::unordered_map<std::string, c10::IValue> keywords;
  while (keywords.size() < keyword_count) {
    const auto keyword = next<std::string>();
    keywords[keyword] = next_value();
  }
  const auto op = c10::Dispatcher::singleton().findSchema({name, keywords.contains("out") ? "out" : ""}).value();
  op.schema().checkAndNormalizeInputs(stack, keywords);
  op.callBoxed(stack);
  return stack.at(0).toTensor().contiguous();
}

} // namespace

int main() {
  std::ios::sync_with_stdio(false);
  for (std::string name; std::cin >> name;) {
    try {
      const at::Tensor result = call(name);
      std::cout << "Tensor " << static_cast<int>(result.scalar_type());
      for (const int64_t size : result.sizes()) {
        std::cout << ' ' << size;
      }
      (std::cout << '\n').write(static_cast<const char*>(result.const_data_ptr()), result.nbytes());
    } catch (const std::exception& error) {
      const auto* from_torch = dynamic_cast<const c10::Error*>(&error);
      const std::string message = from_torch ? from_torch->what_without_backtrace() : error.what();
      std::cout << "error " << message.size() << '\n' << message;
    }
    std::cout.flush();
  }
}
