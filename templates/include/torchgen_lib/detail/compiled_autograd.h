#pragma once
// Compiled autograd. It asks each node for a cache key, and on a miss for a call to put into its graph.
//
// That call gets the node's tensors and sizes as arguments. Of the rest it knows only the bytes that are the key, so a
// cached graph cannot hold a stale value.

#include <torch/csrc/dynamo/compiled_autograd.h>
#include <torchgen_lib/detail/saved_values.h>

#include <mutex>
#include <set>

namespace torchgen_lib::autograd {

// What a pass through a node asks of the engine and of PyTorch's part of the node. A compiled graph has neither.
struct RecordedPass {
  std::vector<char> is_needed; // For each input.
  std::vector<TensorMetadata> gradients; // For each tensor of the outputs, unless there is only one.

  void transfer(Archive& archive) { archive(is_needed, gradients); }
};

// Returns one address for all equal texts. PyTorch cuts a key off at 64 KiB, which a long list of numbers exceeds.
[[gnu::cold]] inline const std::string& interned(const std::string& text) {
  static std::mutex mutex;
  static std::set<std::string> texts;
  const std::lock_guard<std::mutex> lock(mutex);
  return *texts.insert(text).first;
}

[[gnu::cold]] inline void add_to_key(torch::dynamo::autograd::CompiledNodeArgs& key, const Archive& stored) {
  key.collect(static_cast<uint64_t>(reinterpret_cast<std::uintptr_t>(&interned(stored.constants))));
  for (const auto* tensor : stored.tensors) {
    key.collect(*tensor, /*is_output=*/true); // That only lets it ask for its node.
  }
  for (const auto& size : stored.sizes) {
    key.collect(size);
  }
}

// Adds a call of `run(archive, grads)` to the graph, where `archive` restores what is `stored` of the node.
template <class Run>
[[gnu::cold]] torch::autograd::variable_list add_to_graph(
    torch::dynamo::autograd::SwapSavedVariables& graph,
    torch::autograd::Node& node,
    const torch::autograd::variable_list& grads,
    Archive stored,
    Run run) {
  std::vector<c10::IValue> proxies;
  std::vector<at::TypePtr> types;
  for (auto* tensor : stored.tensors) {
    graph.before(*tensor);
    proxies.emplace_back(tensor->unpack(node.getptr()));
    graph.after(*tensor);
    types.emplace_back(at::TensorType::get());
  }
  for (auto& size : stored.sizes) {
    graph.before(size);
    proxies.emplace_back(size);
    graph.after(size);
    types.emplace_back(at::SymIntType::get());
  }

  const auto call = [run, &constants = interned(stored.constants), count = stored.tensors.size()](
                        const torch::autograd::variable_list& grads, c10::ArrayRef<c10::IValue> values) {
    Archive restoring(constants, values.slice(0, count), values.slice(count));
    return run(restoring, grads);
  };
  const auto& python = torch::dynamo::autograd::getPyCompilerInterface();
  const auto name = python->bind_function(
      graph.get_py_compiler(), stored.node_name(), call, std::move(types), /*is_custom_function=*/true);
  // PyTorch only counts these, and checks the gradients against its own record of the edges.
  c10::impl::GenericList edges(at::NoneType::get());
  edges.resize(node.num_outputs());
  return python->call_function(graph.get_py_compiler(), "apply_functional", name, grads, proxies, edges);
}

} // namespace torchgen_lib::autograd
