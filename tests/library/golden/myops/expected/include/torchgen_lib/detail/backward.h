#pragma once
// Reverse mode: the parent of every generated node, and how a call's outputs are tied to one.

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/zeros_like.h>
#include <torch/csrc/autograd/VariableTypeUtils.h>
#include <torchgen_lib/detail/aliasing.h>
#include <torchgen_lib/detail/key_guards.h>
#include <torchgen_lib/detail/saved_values.h>

#include <mutex>

namespace torchgen_lib::autograd {

using torch::autograd::variable_list;

// Nodes are held by shared_ptr before torch 2.13, and by intrusive_ptr since.
using AnyNode = decltype(torch::autograd::Edge::function);
template <class T, class Pointer = AnyNode>
struct NodeTraits {
  static auto make() { return c10::make_intrusive<T>(); }
};
template <class T, class Base>
struct NodeTraits<T, std::shared_ptr<Base>> {
  // `deleteNode`, which frees a long chain without recursion, is found by its argument in the versions that have it.
  static auto make() { return std::shared_ptr<T>(new T(), [](T* node) { deleteNode(node); }); }
};
template <class T>
using NodePointer = decltype(NodeTraits<T>::make());

template <class... Tensors>
bool requires_grad(const Tensors&... tensors) {
  return c10::GradMode::is_enabled() && any_tensor([](const at::Tensor& t) { return t.requires_grad(); }, tensors...);
}

inline bool is_differentiable(const at::Tensor& tensor) {
  return tensor.defined() && torch::autograd::isDifferentiableType(tensor.scalar_type());
}

// Where the tensors of each argument, or of each output, stand among all of them.
class Ranges {
 public:
  void end_at(std::size_t end) { ends_.push_back(end); }
  torch::autograd::IndexRange operator[](std::size_t index) const { return {index ? ends_[index - 1] : 0, ends_[index]}; }

 private:
  c10::SmallVector<std::size_t, 4> ends_;
};

// PyTorch lets only a node with one output, whose first edge is to the old value, write a view. This is that node.
struct WrittenView final : torch::autograd::TraceableFunction {
  std::string name() const override { return "WrittenViewBackward"; }

  variable_list apply(variable_list&& grads) override {
    // The old value gets its share by way of the operator's own node.
    return {grads[0].defined() ? at::zeros_like(grads[0]) : at::Tensor(), grads[0]};
  }
};

// Its inputs and outputs are numbered as the call's differentiable arguments and results are. A list counts as one.
class Backward : public torch::autograd::TraceableFunction {
 public:
  template <class Tensors>
  void add_input(const Tensors& tensors) {
    for_each_tensor(tensors, [&](const at::Tensor& tensor) {
      add_next_edge(tensor.defined() ? torch::autograd::impl::gradient_edge(tensor) : torch::autograd::Edge());
    });
    inputs_.end_at(num_outputs());
  }

  // Whether any backward pass can ask for the gradient of this input.
  bool may_need(std::size_t input) const { return should_compute_output({inputs_[input]}); }

  template <class Tensors>
  void add_result(const Tensors& tensors) {
    add_output(tensors, [&](const at::Tensor& tensor, torch::autograd::Edge edge) {
      TORCH_CHECK(!tensor.requires_grad(), name(), ": the kernel returned a tensor that requires grad already");
      torch::autograd::impl::set_gradient_edge(tensor, std::move(edge));
    });
  }

  template <class Tensors>
  void add_written(const Tensors& tensors) {
    add_output(tensors, [](const at::Tensor& tensor, torch::autograd::Edge edge) {
      if (tensor.is_view()) {
        const auto written = NodeTraits<WrittenView>::make();
        // Only the base's edge counts, and that may have changed with an earlier view of it.
        written->add_next_edge(torch::autograd::impl::gradient_edge(at::Tensor(tensor._base())));
        written->add_next_edge(std::move(edge));
        edge = {written, written->add_input_metadata(tensor)};
      }
      torch::autograd::impl::rebase_history(tensor, std::move(edge));
    });
  }

  // The output as this node's own. A written view's history leads here only by way of its base.
  template <class Tensors>
  auto own_output(const Tensors& tensors, std::size_t output) {
    auto index = static_cast<uint32_t>(outputs_[output].first);
    variable_list own;
    for_each_tensor(tensors, [&](const at::Tensor& tensor) {
      own.push_back(is_differentiable(tensor) && tensor.is_view() ? alias(tensor, {getptr(), index}) : tensor);
      ++index;
    });
    return own;
  }

  void release_variables() final {
    const std::lock_guard<std::mutex> lock(mutex_);
    release_saved();
  }

 protected:
  // One backward pass through the node.
  class Pass {
   public:
    Pass(Backward& node, variable_list&& grads) : grads(std::move(grads)), results(node.num_outputs()), node_(node) {}

    bool needs(std::size_t input) const { return node_.task_should_compute_output({node_.inputs_[input]}); }

    // Without a call of these three, the formulas read every gradient.
    void reads_output(std::size_t output) { read_.push_back(node_.outputs_[output]); }
    void reads_item(std::size_t output, std::size_t item) { reads_grad(node_.outputs_[output].first + item); }
    void reads_grad(std::size_t index) { read_.emplace_back(index, index + 1); }

    bool is_read(std::size_t index) const {
      const auto holds_index = [&](const auto& range) { return range.first <= index && index < range.second; };
      return read_.empty() || std::any_of(read_.begin(), read_.end(), holds_index);
    }

    void fill_unused_grads_with_zeros() {
      for (std::size_t i = 0; i < grads.size(); ++i) {
        if (!grads[i].defined() && is_read(i) && !node_.input_metadata(i).was_default_constructed()) {
          grads[i] = node_.input_metadata(i).zeros_like();
        }
      }
    }

    const at::Tensor& grad(std::size_t output) const { return grads[node_.outputs_[output].first]; }

    variable_list grad_list(std::size_t output) const {
      const auto [first, end] = node_.outputs_[output];
      return {grads.begin() + first, grads.begin() + end};
    }

    void set(std::size_t input, at::Tensor gradient) {
      if (needs(input)) {
        results[node_.inputs_[input].first] = std::move(gradient);
      }
    }

    void set(std::size_t input, variable_list gradients) {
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
    Backward& node_;
    c10::SmallVector<torch::autograd::IndexRange, 2> read_;
  };

  virtual void compute(Pass& pass) = 0;
  virtual void release_saved() {}

 private:
  variable_list apply(variable_list&& grads) final {
    const std::lock_guard<std::mutex> lock(mutex_);
    const KernelScope scope;
    Pass pass(*this, std::move(grads));
    if (any_tensor([](const at::Tensor&) { return true; }, pass.grads)) {
      compute(pass);
    }
    return std::move(pass.results);
  }

  template <class Tensors, class Attach>
  void add_output(const Tensors& tensors, Attach&& attach) {
    for_each_tensor(tensors, [&](const at::Tensor& tensor) {
      if (is_differentiable(tensor)) {
        attach(tensor, {getptr(), add_input_metadata(tensor)});
      } else {
        add_input_metadata(undefined_input());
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

template <class T, class... Tensors>
NodePointer<T> make_node(const Tensors&... inputs) {
  auto node = NodeTraits<T>::make();
  (node->add_input(inputs), ...);
  return node;
}

#include <torchgen_lib/detail/announce.inc>

[[noreturn]] inline void no_formula(const char* operator_name, const char* input) {
  C10_THROW_ERROR(
      NotImplementedError,
      c10::str(
          "the derivative of ", operator_name, " for '", input, "' is not implemented: ",
          "the library's derivatives file has no formula for it"));
}

template <class... Tensors>
void check_writable(const Tensors&... tensors) {
  for_each_present([](const at::Tensor& tensor) { torch::autograd::check_inplace(tensor, true); }, tensors...);
}

// A kernel may return a tensor that it keeps, such as a cached one. The history of this call goes on an alias of it.
template <class Result>
void detach_kept_results(Result& result) {
  for_each_result(result, [](at::Tensor& tensor) {
    if (C10_UNLIKELY(tensor.use_count() > 1) && !tensor.unsafeGetTensorImpl()->is_python_dispatch()) {
      tensor = tensor.detach();
    }
  });
}

// True while torch.compile or torch.export follows a call with tensors of its own.
template <class... Tensors>
bool is_traced(const Tensors&... tensors) {
  return any_tensor([](const at::Tensor& t) { return t.unsafeGetTensorImpl()->is_python_dispatch(); }, tensors...);
}

template <class Operator>
static C10_NOINLINE auto find_handle() {
  const auto found = c10::Dispatcher::singleton().findSchemaOrThrow(Operator::name, Operator::overload_name);
  return found.template typed<typename Operator::schema>();
}

// For a redispatch in line. `Operator::redispatch` is in another source, and the call shows in a small kernel.
template <class Operator>
static C10_ALWAYS_INLINE const auto& handle() {
  static const auto found = find_handle<Operator>();
  return found;
}

template <class... Tensors>
void bump_versions(const Tensors&... tensors) {
  for_each_present(torch::autograd::impl::bump_version, tensors...);
}

} // namespace torchgen_lib::autograd
