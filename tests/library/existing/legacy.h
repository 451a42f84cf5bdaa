#pragma once

#include <torch/custom_class.h>

#include <map>

namespace legacy {

using at::Tensor;

enum class Mode : uint8_t { nearest, linear };

void accumulate(Tensor total, Tensor& x, std::vector<int64_t> repeats, const std::string& sign, float weight);

std::string numbers(
    int small, size_t count, const float& ratio, int16_t size, Mode mode, int flag, double exact,
    const char* suffix = "!") noexcept;

std::string lists(
    const std::vector<int>& sizes, at::ArrayRef<float> weights, at::IntArrayRef shape, std::array<int, 2> pair,
    c10::List<std::string> names, std::vector<Tensor>& parts);

std::string optionals(
    std::optional<Tensor> bias, const std::optional<int>& limit, std::optional<const char*> label,
    std::optional<std::vector<int>> axes, const std::vector<std::optional<Tensor>>& extras);

std::pair<float, int> scalars(float real, int whole);
uint64_t largest(bool is_signed);

// With a negative value, it returns another tensor than the one it was given.
Tensor fill(const Tensor& self, double value);
void split(const Tensor& x, Tensor low, Tensor high);
// These assign a flat view or copy to `out`, and write that.
void count_up(Tensor& out);
void count_up_from(Tensor& out, int start);
void count_up_from(Tensor& out, float start);

std::vector<Tensor> chunks(const Tensor& x, int count);

Tensor shift(const Tensor& x, int8_t amount);
Tensor shift(const Tensor& x, float amount);
Tensor shift(Tensor& x, Tensor amount);

template <bool negates, int factor>
Tensor tile(const Tensor& x, int copies) {
  return x.repeat({copies}).mul(negates ? -factor : factor);
}
Tensor tile_with_gradient(const Tensor& x, c10::SymInt copies);

std::map<std::string, std::vector<int>> nested(
    std::vector<std::vector<int>> rows, const std::vector<bool>& keep, std::pair<Tensor, int> pair,
    const std::unordered_map<std::string, int>& table, const std::optional<std::vector<Tensor>>& more);

struct Counter : torch::CustomClassHolder {
  int64_t value = 0;
};
c10::intrusive_ptr<Counter> count(const std::optional<c10::intrusive_ptr<Counter>>& counter, int step);

inline void clear(Tensor& x) {
  x.zero_();
}

inline void grow(Tensor out, int length) {
  out.resize_({length}).fill_(1);
}

inline Tensor first(const Tensor& x, const std::optional<Tensor>&) {
  return x;
}

} // namespace legacy

at::Tensor tile_shape(const at::Tensor& x, c10::SymInt copies);

namespace myops {
at::Tensor same_name(const at::Tensor& x);
}
