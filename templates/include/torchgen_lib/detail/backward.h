#pragma once
// Reverse mode: the parent of every generated node, and how a call's outputs are tied to one.

#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>
#include <torchgen_lib/detail/autograd_call.h>
#include <torchgen_lib/detail/compiled_autograd.h>
#include <torchgen_lib/detail/node_pointer.h>
#include <torchgen_lib/detail/saved_values.h>

#include <mutex>

namespace torchgen_lib::autograd {

inline void rebase_view(const at::Tensor& view, torch::autograd::Edge edge);

// Its inputs and outputs are numbered as the call's differentiable arguments and results are. A list counts as one.
class Backward : public torch::autograd::TraceableFunction {
 public:
  // What is marked C10_NOINLINE is compiled once for a source, and not again for each of its operators. What
  // every recorded call runs is flattened, to win those calls back.
  [[gnu::flatten]] C10_NOINLINE Backward() {}
  [[gnu::flatten]] C10_NOINLINE ~Backward() override {}

  template <class Tensors>
  [[gnu::flatten]] C10_NOINLINE void add_input(const Tensors& tensors) {
    for_each_tensor(tensors, [&](const at::Tensor& tensor) {
      add_next_edge(tensor.defined() ? torch::autograd::impl::gradient_edge(tensor) : torch::autograd::Edge());
    });
    inputs_.end_at(num_outputs());
  }

  void add_input(torch::autograd::Edge edge) {
    add_next_edge(std::move(edge));
    inputs_.end_at(num_outputs());
  }

  std::string name() const final { return class_name(); }

  // Whether any backward pass can ask for the gradient of this input.
  C10_NOINLINE bool may_need(std::size_t input) const { return should_compute_output({inputs_[input]}); }

  // Each of these three adds the next output. One that gets no history keeps its place, and its gradient is zero.
  template <class Tensors>
  [[gnu::flatten]] C10_NOINLINE void add_result(const Tensors& tensors, bool gets_history = true) {
    add_output(tensors, gets_history, [&](const at::Tensor& tensor, torch::autograd::Edge edge) {
      TORCH_CHECK(
          !tensor.requires_grad(),
          name(), ": the kernel returned a tensor that requires grad already. If it uses torch::autograd::Function, ",
          "name it under Autograd or CompositeImplicitAutograd in `dispatch`.");
      torch::autograd::impl::set_gradient_edge(tensor, std::move(edge));
    });
  }

  template <class Tensors>
  C10_NOINLINE void add_view(const Tensors& tensors, bool gets_history = true) {
    add_output(tensors, gets_history, torch::autograd::impl::set_gradient_edge);
  }

  template <class Tensors>
  C10_NOINLINE void add_written(const Tensors& tensors, bool gets_history = true) {
    add_output(tensors, gets_history, [](const at::Tensor& tensor, torch::autograd::Edge edge) {
      if (tensor.is_view()) {
        rebase_view(tensor, std::move(edge));
      } else {
        torch::autograd::impl::rebase_history(tensor, std::move(edge));
      }
    });
  }

  // The output as this node's own. A written view's history leads here only by way of its base.
  template <class Tensors>
  C10_NOINLINE auto own_output(const Tensors& tensors, std::size_t output) {
    auto index = static_cast<uint32_t>(outputs_[output].first);
    variable_list own;
    for_each_tensor(tensors, [&](const at::Tensor& tensor) {
      const bool is_indirect = tensor.defined() && tensor.is_view() && tensor.requires_grad();
      own.push_back(is_indirect ? alias(tensor, {getptr(), index}) : tensor);
      ++index;
    });
    if constexpr (OptionalList<Tensors>) {
      return tensors.has_value() ? std::optional(std::move(own)) : std::nullopt;
    } else {
      return own;
    }
  }

  [[gnu::cold]] void compiled_args(torch::dynamo::autograd::CompiledNodeArgs& key) const final {
    add_to_key(key, const_cast<Backward*>(this)->stored());
  }

  [[gnu::cold]] variable_list apply_with_saved(
      const variable_list& grads, torch::dynamo::autograd::SwapSavedVariables& graph) final {
    const auto run_restored = [make_blank = make_blank](Archive& archive, variable_list grads) {
      const auto blank = adopt(make_blank());
      auto& node = static_cast<Backward&>(*blank);
      RecordedPass recorded;
      node.transfer(archive, recorded);
      return node.run(std::move(grads), &recorded);
    };
    return add_to_graph(graph, *this, grads, stored(), run_restored);
  }

  // Makes another node of the same class.
  Backward* (*make_blank)() = nullptr;

  void release_variables() final {
    const std::lock_guard<std::mutex> lock(mutex_);
    release_saved();
  }

 protected:
  // One backward pass through the node.
  class Pass {
   public:
    Pass(Backward& node, variable_list&& grads, const RecordedPass* recorded)
        : grads(std::move(grads)), results(node.inputs_.tensor_count()), node_(node), recorded_(recorded) {}

    C10_NOINLINE bool needs(std::size_t input) const {
      return recorded_ ? recorded_->is_needed[input] : node_.task_needs(input);
    }

    // Without a call of these three, the formulas read every gradient.
    void reads_output(std::size_t output) { read_.push_back(node_.outputs_[output]); }
    void reads_item(std::size_t output, std::size_t item) { reads_grad(node_.outputs_[output].first + item); }
    void reads_grad(std::size_t index) { read_.emplace_back(index, index + 1); }

    bool is_read(std::size_t index) const {
      const auto holds_index = [&](const auto& range) { return range.first <= index && index < range.second; };
      return read_.empty() || std::any_of(read_.begin(), read_.end(), holds_index);
    }

    C10_NOINLINE void fill_unused_grads_with_zeros() {
      for (std::size_t i = 0; i < grads.size(); ++i) {
        if (!grads[i].defined() && is_read(i)) {
          grads[i] = zeros_for(i);
        }
      }
    }

    const at::Tensor& grad(std::size_t output) const { return grads[node_.outputs_[output].first]; }

    variable_list grad_list(std::size_t output) const {
      const auto [first, end] = node_.outputs_[output];
      return {grads.begin() + first, grads.begin() + end};
    }

    C10_NOINLINE void set(std::size_t input, at::Tensor&& gradient) {
      if (needs(input)) {
        results[node_.inputs_[input].first] = std::move(gradient);
      }
    }

    C10_NOINLINE void set(std::size_t input, variable_list&& gradients) {
      const auto [first, end] = node_.inputs_[input];
      if (needs(input)) {
        TORCH_CHECK(
            gradients.size() == end - first,
            node_.name(), ": a formula gave ", gradients.size(), " gradients for a list of ", end - first, " tensors");
        std::move(gradients.begin(), gradients.end(), results.begin() + first);
      }
    }

    variable_list grads;
    variable_list results;

   private:
    // The result is undefined for an output that is absent or holds integers.
    at::Tensor zeros_for(std::size_t index) const {
      if (recorded_) {
        const auto& like = recorded_->gradients.at(index);
        return like.defined() ? at::zeros_symint(like.sym_sizes(), like.options()) : at::Tensor();
      }
      const auto& like = node_.input_metadata(index);
      return like.was_default_constructed() ? at::Tensor() : like.zeros_like();
    }

    Backward& node_;
    const RecordedPass* recorded_;
    c10::SmallVector<torch::autograd::IndexRange, 2> read_;
  };

  virtual const char* class_name() const = 0;
  virtual void compute(Pass& pass) = 0;
  virtual void release_saved() {}
  virtual void transfer_saved(Archive&) {}

 private:
  variable_list apply(variable_list&& grads) final {
    const std::lock_guard<std::mutex> lock(mutex_);
    return run(std::move(grads), nullptr);
  }

  variable_list run(variable_list&& grads, const RecordedPass* recorded) {
    const KernelScope scope;
    Pass pass(*this, std::move(grads), recorded);
    if (is_given(pass.grads)) {
      compute(pass);
    }
    return std::move(pass.results);
  }

  bool task_needs(std::size_t input) const { return task_should_compute_output({inputs_[input]}); }

  [[gnu::cold]] Archive stored() {
    RecordedPass recorded;
    for (std::size_t input = 0; input < inputs_.size(); ++input) {
      recorded.is_needed.push_back(task_needs(input));
    }
    for (std::size_t i = 0; num_inputs() > 1 && i < num_inputs(); ++i) {
      recorded.gradients.emplace_back().save_gradient(input_metadata(i));
    }
    Archive archive(name());
    transfer(archive, recorded);
    return archive;
  }

  [[gnu::cold]] void transfer(Archive& archive, RecordedPass& recorded) {
    archive(make_blank, inputs_, outputs_, recorded);
    transfer_saved(archive);
  }

  template <class Tensors, class Attach>
  void add_output(const Tensors& tensors, bool gets_history, Attach&& attach) {
    for_each_tensor(tensors, [&](const at::Tensor& tensor) {
      if (!is_differentiable(tensor)) {
        add_input_metadata(undefined_input());
      } else if (const auto index = add_input_metadata(tensor); gets_history) {
        attach(tensor, {getptr(), index});
      }
    });
    outputs_.end_at(num_inputs());
  }

  static at::Tensor alias(const at::Tensor& view, torch::autograd::Edge edge) {
    auto alias = view.detach();
    torch::autograd::impl::set_gradient_edge(alias, std::move(edge));
    if (const auto& tangent = view._fw_grad(0); tangent.defined()) {
      alias._set_fw_grad(tangent, 0, /*is_inplace_op=*/false);
    }
    return alias;
  }

  Ranges inputs_;
  Ranges outputs_;
};

template <class T>
Backward* new_node() {
  return new T;
}

// Gives `node` a new node of the class that `make` makes.
template <class... Tensors>
[[gnu::flatten]] C10_NOINLINE void start_node(AnyNode& node, Backward* (*make)(), const Tensors&... inputs) {
  auto* made = make();
  node = adopt(made);
  made->make_blank = make;
  (made->add_input(inputs), ...);
}

template <class T, class... Tensors>
C10_ALWAYS_INLINE void make_node(NodePointer<T>& node, const Tensors&... inputs) {
  start_node(node.any, &new_node<T>, inputs...);
}

// PyTorch lets only a node with one output, whose first edge is to the old value, write a view. This is that node.
struct WrittenView final : Backward {
  const char* class_name() const override { return "WrittenViewBackward"; }

  void compute(Pass& pass) override {
    // The old value gets its share by way of the operator's own node.
    pass.results = {at::zeros_like(pass.grads[0]), pass.grads[0]};
  }
};

inline void rebase_view(const at::Tensor& view, torch::autograd::Edge edge) {
  // Only the base's edge counts, and that may have changed with an earlier view of it.
  NodePointer<WrittenView> written;
  make_node(written, at::Tensor(view._base()), edge);
  torch::autograd::impl::rebase_history(view, {written.any, written->add_input_metadata(view)});
}

} // namespace torchgen_lib::autograd
