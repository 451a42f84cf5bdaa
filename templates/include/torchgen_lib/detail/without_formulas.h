#pragma once
// The Autograd kernel of operators that have no formulas, and that return views or have tensors inside containers.
// It is boxed, so it takes any type.

#include <torchgen_lib/detail/alias_kernels.h>

namespace torchgen_lib::autograd {

// The node of an operator that has no formulas. Its inputs are numbered as the arguments are.
struct MissingFormulas final : Backward {
  const char* operator_name = nullptr;
  const char* node_name = nullptr;
  std::vector<std::string> argument_names;

  const char* class_name() const override { return node_name; }

  void compute(Pass& pass) override {
    for (std::size_t i = 0; i < argument_names.size(); ++i) {
      if (pass.needs(i)) {
        no_formula(operator_name, argument_names[i].c_str());
      }
    }
  }

  void transfer_saved(Archive& archive) override { archive(operator_name, node_name, argument_names); }
};

// The Autograd kernel of an operator that has no formulas.
class KernelWithoutFormulas final : public AliasKernel {
 public:
  KernelWithoutFormulas(const char* operator_name, const char* node_name, std::vector<Output> outputs)
      : AliasKernel(std::move(outputs)), operator_name_(operator_name), node_name_(node_name) {}

  void operator()(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack* stack) {
    const auto& parameters = op.schema().arguments();
    auto* arguments = last(stack, parameters.size());
    bool needs_history = false;
    bool is_dual = false;
    bool is_in_graph = false;
    const auto look_at = [&](const at::Tensor& tensor) {
      needs_history |= tensor.requires_grad();
      is_dual |= has_tangent(tensor);
      is_in_graph |= is_traced(tensor);
    };
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (!arguments[i].isTensor()) {
        for_each_present(look_at, arguments[i]);
      } else if (arguments[i].toTensor().defined()) {
        look_at(arguments[i].toTensor());
      } else if (parameters[i].type()->kind() == c10::TypeKind::OptionalType) {
        arguments[i] = c10::IValue(); // See `if_defined`.
      }
    }
    needs_history = needs_history && c10::GradMode::is_enabled();

    if (writes_ && (needs_history || is_dual || is_in_graph)) {
      check_written_apart(operator_name_, written_among(arguments));
    }
    if ((needs_history || is_dual) && !outputs_.empty()) {
      call_with_history(op, keys, stack, needs_history, is_dual);
    } else {
      call_below(op, keys, stack, keys.has(c10::DispatchKey::ADInplaceOrView));
    }
  }

 private:
  C10_NOINLINE void call_with_history(
      const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack* stack, bool needs_history, bool is_dual) {
    const auto& parameters = op.schema().arguments();
    const auto arguments = torch::jit::last(*stack, parameters.size()).vec();
    NodePointer<MissingFormulas> node;
    if (needs_history) {
      check_writable(written_among(arguments.data()));
      make_node(node);
      node->operator_name = operator_name_;
      node->node_name = node_name_;
      for (std::size_t i = 0; i < parameters.size(); ++i) {
        node->add_input(arguments[i]);
        node->argument_names.push_back(parameters[i].name());
      }
    }

    call_below(op, keys, stack, keys.has(c10::DispatchKey::ADInplaceOrView));

    auto* results = last(stack, op.schema().returns().size());
    for (const auto& output : outputs_) {
      if (output.kind == Output::result_or_argument && !arguments[output.arguments[0]].isNone()) {
        continue; // The argument is an output too.
      }
      const bool is_new = output.kind != Output::written && output.kind != Output::view;
      if (is_new) {
        const auto unshared = [](const at::Tensor& tensor) { return is_kept(tensor) ? tensor.detach() : tensor; };
        results[output.position] = replace_tensors(results[output.position], unshared);
      }
      const auto& value = output.kind == Output::written ? arguments[output.position] : results[output.position];
      if (is_dual && output.kind != Output::view) {
        no_tangent_formula(operator_name_, output.name, value);
      }
      if (node && is_new) {
        node->add_result(value);
      } else if (node && output.kind == Output::view) {
        node->add_view(value);
      } else if (node) {
        node->add_written(value);
      }
    }
    if (node) {
      announce(node.any);
    }
  }

  const char* operator_name_;
  const char* node_name_;
};

[[gnu::cold]] C10_NOINLINE inline torch::CppFunction
without_formulas(const char* operator_name, const char* node_name, std::initializer_list<Output> outputs) {
  return torch::CppFunction::makeFromBoxedFunctor(
      std::make_unique<KernelWithoutFormulas>(operator_name, node_name, outputs));
}

} // namespace torchgen_lib::autograd
