#include "legacy.h"

#include <torch/csrc/autograd/custom_function.h>

// A source that exists already has functions that no header declares.
template <class List>
std::string joined(const List& list) {
  std::string text;
  for (const typename List::value_type& item : list) {
    text += c10::str(item, ";");
  }
  return text;
}

bool is_minus(const std::string& sign) {
  return sign == "-";
}

namespace legacy {

void accumulate(Tensor total, Tensor& x, std::vector<int64_t> repeats, const std::string& sign, float weight) {
  x = x.mul(repeats[0]);
  total.add_(x, is_minus(sign) ? -weight : weight);
}

std::string numbers(
    int small, size_t count, const float& ratio, int16_t size, Mode mode, int flag, double exact,
    const char* suffix) noexcept {
  return c10::str(small, " ", count, " ", ratio, " ", size, " ", int(mode), " ", flag, " ", exact, suffix);
}

std::string lists(
    const std::vector<int>& sizes, at::ArrayRef<float> weights, at::IntArrayRef shape, std::array<int, 2> pair,
    c10::List<std::string> names, std::vector<Tensor>& parts) {
  const auto space = " ";
  return c10::str(
      joined(sizes), space, joined(weights), space, joined(shape), space, joined(pair), space, joined(names), space,
      parts.size());
}

std::string optionals(
    std::optional<Tensor> bias, const std::optional<int>& limit, std::optional<const char*> label,
    std::optional<std::vector<int>> axes, const std::vector<std::optional<Tensor>>& extras) {
  return c10::str(
      bias.has_value(), " ", limit.value_or(-1), " ", label.value_or("none"), " ", axes ? joined(*axes) : "none", " ",
      extras.at(0).has_value());
}

std::pair<float, int> scalars(float real, int whole) {
  return {real, whole};
}

uint64_t largest(bool is_signed) {
  return is_signed ? INT64_MAX : UINT64_MAX;
}

Tensor fill(const Tensor& self, double value) {
  return value < 0 ? self.clone() : self.fill_(value);
}

void split(const Tensor& x, Tensor low, Tensor high) {
  low.copy_(x.clamp_max(0));
  high.copy_(x.clamp_min(0));
}

void count_up(Tensor& out) {
  count_up_from(out, 0);
}

void count_up_from(Tensor& out, int start) {
  out = out.reshape(-1);
  TORCH_CHECK(start >= 0, "the start is negative");
  out.fill_(1).cumsum_(0).add_(start);
}

std::vector<Tensor> chunks(const Tensor& x, int count) {
  return x.chunk(count);
}

Tensor shift(const Tensor& x, int8_t amount) {
  return x.add(amount).add(100);
}

Tensor shift(const Tensor& x, float amount) {
  return x.add(amount).add(200);
}

Tensor shift(Tensor& x, Tensor amount) {
  return x.add(amount).add(300);
}

std::map<std::string, std::vector<int>> nested(
    std::vector<std::vector<int>> rows, const std::vector<bool>& keep, std::pair<Tensor, int> pair,
    const std::unordered_map<std::string, int>& table, const std::optional<std::vector<Tensor>>& more) {
  return {{"row", rows.at(1)}, {"rest", {keep.at(1), pair.second, table.at("key"), more ? int(more->size()) : -1}}};
}

const auto counter_class = torch::class_<Counter>("legacy", "Counter").def_readonly("value", &Counter::value);

c10::intrusive_ptr<Counter> count(const std::optional<c10::intrusive_ptr<Counter>>& counter, int step) {
  auto result = counter.value_or(c10::make_intrusive<Counter>());
  result->value += step;
  return result;
}

struct Tile : torch::autograd::Function<Tile> {
  static Tensor forward(torch::autograd::AutogradContext* context, const Tensor& x, c10::SymInt copies) {
    static const auto op =
        c10::Dispatcher::singleton().findSchemaOrThrow("myops::tile", "").typed<decltype(tile_with_gradient)>();
    context->saved_data["copies"] = copies;
    const at::AutoDispatchBelowADInplaceOrView below;
    return op.call(x, copies);
  }

  static torch::autograd::variable_list backward(
      torch::autograd::AutogradContext* context, torch::autograd::variable_list grads) {
    return {grads[0].reshape_symint({context->saved_data["copies"].toSymInt(), -1}).sum(0).mul(-3), Tensor()};
  }
};

Tensor tile_with_gradient(const Tensor& x, c10::SymInt copies) {
  return Tile::apply(x, copies);
}

} // namespace legacy

at::Tensor tile_shape(const at::Tensor& x, c10::SymInt copies) {
  return x.new_empty_symint({x.sym_size(0) * copies});
}

at::Tensor myops::same_name(const at::Tensor& x) {
  return x.detach().mul(2);
}
