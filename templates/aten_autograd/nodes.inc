namespace {

// A node's inputs are the operator's differentiable arguments, of which a list has an edge for each item.
template <size_t Inputs>
using Needed = std::array<bool, Inputs>;

template <size_t Inputs>
std::array<IndexRange, Inputs> edge_ranges(const std::array<size_t, Inputs>& sizes) {
  std::array<IndexRange, Inputs> ranges;
  size_t end = 0;
  for (const auto input : c10::irange(Inputs)) {
    ranges[input] = {end, end + sizes[input]};
    end += sizes[input];
  }
  return ranges;
}

template <size_t Inputs>
Needed<Inputs> needed_inputs(const Node& node, const std::array<size_t, Inputs>& sizes) {
  const auto ranges = edge_ranges(sizes);
  Needed<Inputs> needed;
  for (const auto input : c10::irange(Inputs)) {
    needed[input] = node.task_should_compute_output({ranges[input]});
  }
  return needed;
}

// Collects the gradient of each edge.
template <size_t Inputs>
class Gradients {
 public:
  Gradients(Needed<Inputs> needed, const std::array<size_t, Inputs>& sizes)
      : needed_(needed), ranges_(edge_ranges(sizes)), values_(ranges_.back().second) {}

  void set(size_t input, const Tensor& gradient) { copy_range(values_, ranges_[input], gradient); }
  void set(size_t input, const std::vector<Tensor>& gradients) { copy_range(values_, ranges_[input], gradients); }

  // The tuple starts with a gradient for each of these inputs, and may have more.
  template <size_t... Input, class Tuple>
  void set_each(const Tuple& gradients) {
    [&]<size_t... Item>(std::index_sequence<Item...>) {
      ((needed_[Input] ? set(Input, std::get<Item>(gradients)) : void()), ...);
    }(std::make_index_sequence<sizeof...(Input)>());
  }

  variable_list take() { return std::move(values_); }

 private:
  Needed<Inputs> needed_;
  std::array<IndexRange, Inputs> ranges_;
  variable_list values_;
};

template <class Formula>
std::vector<Tensor> for_each_item(const variable_list& grads, const Formula& formula) {
  std::vector<Tensor> gradients(grads.size());
  for (const auto i : c10::irange(grads.size())) {
    if (grads[i].defined()) {
      gradients[i] = formula(i);
    }
  }
  return gradients;
}

// The rest is for compiled autograd, which swaps a node's saved values for proxies and records a call of its formulas.

template <class... Members>
void swap_in([[maybe_unused]] SwapSavedVariables& saved, Members&... members) {
  (saved.before(members), ...);
}

template <class... Members>
void swap_out([[maybe_unused]] SwapSavedVariables& saved, Members&... members) {
  (saved.after(members), ...);
}

template <class... Parameters>
variable_list call_unpacked(
    variable_list (*formulas)(const variable_list&, Parameters...), const variable_list& grads, const ivalue_list& values) {
  PackedArgs packed(values);
  // Braces evaluate in order.
  std::tuple<std::decay_t<Parameters>...> arguments{packed.unpack<std::decay_t<Parameters>>()...};
  return std::apply([&](auto&... each) { return formulas(grads, each...); }, arguments);
}

template <auto Formulas, class... Values>
variable_list add_to_graph(const Node& node, SwapSavedVariables& saved, const variable_list& grads, const Values&... values) {
#ifdef C10_MOBILE
  TORCH_CHECK_NOT_IMPLEMENTED(false, "a mobile build has no compiled autograd");
#else
  static bool is_bound = false;
  if (!std::exchange(is_bound, true)) {
    torch::dynamo::autograd::getPyCompilerInterface()->bind_function(
        saved.get_py_compiler(),
        node.name(),
        +[](const variable_list& grads, const ivalue_list& values) { return call_unpacked(Formulas, grads, values); },
        {torch::dynamo::autograd::IValuePacker<Values>::packed_type()...});
  }
  PackedArgs packed;
  (packed.pack(values), ...);
  return compiled_autograd_apply_functional(packed, node.next_edges(), saved, grads, node.name());
#endif
}

} // namespace
