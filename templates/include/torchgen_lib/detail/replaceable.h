#pragma once
// Registers generated kernels so that they give way to a library's own.
//
// PyTorch warns about a second kernel on one key, and `register_fake` may raise. So a generated kernel is registered
// only while its key is free, and the Python module withdraws it just before Python registers another.

#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/library.h>

#include <list>
#include <string>
#include <string_view>

// Each shared library has its own list of blocks.
#pragma GCC visibility push(hidden)

namespace torchgen_lib {

// The generated kernels that one source has for one dispatch key.
class ReplaceableBlock {
 public:
  using Body = void(ReplaceableBlock&);

  ReplaceableBlock(const char* ns, c10::DispatchKey key, Body* body, const char* file, uint32_t line)
      : namespace_(ns), key_(key), body_(body), file_(file), line_(line), next_(first_) {
    first_ = this;
    body_(*this);
  }

  // The block's body calls this for each kernel: when the library is loaded, and whenever a kernel is to come back.
  template <class Kernel>
  [[gnu::cold]] C10_NOINLINE void impl(const char* name, Kernel&& kernel) {
    if (auto* library = library_for(name)) {
      library->impl(name, std::forward<Kernel>(kernel));
    }
  }

  // Removes the generated kernels that would be overridden by one on `key`, or would hide it. True if there were any.
  static bool withdraw(std::string_view op, std::string_view key) {
    bool found = false;
    for (auto* block = first_; block; block = block->next_) {
      if (key == c10::toString(block->key_) || (key == "Autograd" && block->is_for_one_autograd_backend())) {
        found |= block->registered_.remove_if([&](const Registered& kernel) { return kernel.op == op; }) > 0;
      }
    }
    return found;
  }

  // Registers the operator's generated kernels on each key that is free.
  static void restore(std::string_view op) {
    for (auto* block = first_; block; block = block->next_) {
      const auto prefix = std::string(block->namespace_) + "::";
      if (op.starts_with(prefix)) {
        block->restoring_ = op.substr(prefix.size());
        block->body_(*block);
      }
    }
  }

  // True if the operator's kernel on this key is a generated one.
  static bool is_generated(std::string_view op, c10::DispatchKey key) {
    for (const auto* block = first_; block; block = block->next_) {
      if (block->key_ != key) {
        continue;
      }
      for (const auto& kernel : block->registered_) {
        if (kernel.op == op) {
          return true;
        }
      }
    }
    return false;
  }

 private:
  struct Registered {
    std::string op; // As in `myops::scale.out`.
    torch::Library library; // Destroying it removes the kernel.
  };

  // Returns where to register the operator's kernel, or null if it is not to be registered now.
  torch::Library* library_for(std::string_view name) {
    if (!restoring_.empty() && name != restoring_) {
      return nullptr;
    }
    auto op = std::string(namespace_).append("::").append(name);
    if (is_taken(op)) {
      return nullptr;
    }
    registered_.push_back({std::move(op), torch::Library(torch::Library::IMPL, namespace_, key_, file_, line_)});
    return &registered_.back().library;
  }

  bool is_taken(const std::string& op) const {
    const auto handle = c10::Dispatcher::singleton().findOp(torch::jit::parseName(op));
    if (!handle) {
      return false;
    }
    if (handle->hasKernelForDispatchKey(key_)) {
      return true;
    }
    return is_for_one_autograd_backend() && handle->hasKernelForDispatchKey(c10::DispatchKey::Autograd) &&
        !is_generated(op, c10::DispatchKey::Autograd);
  }

  // True for a key such as AutogradCUDA, whose kernel hides the one on Autograd.
  bool is_for_one_autograd_backend() const {
    return !c10::isAliasDispatchKey(key_) && c10::isIncludedInAlias(key_, c10::DispatchKey::Autograd);
  }

  static inline ReplaceableBlock* first_ = nullptr;

  const char* namespace_;
  c10::DispatchKey key_;
  Body* body_;
  const char* file_;
  uint32_t line_;
  ReplaceableBlock* next_;
  std::string restoring_;
  std::list<Registered> registered_;
};

} // namespace torchgen_lib

#pragma GCC visibility pop

// Is used like TORCH_LIBRARY_IMPL.
#define TORCHGEN_LIB_REPLACEABLE_IMPL(ns, key, m) \
  TORCHGEN_LIB_REPLACEABLE_IMPL_NAMED(#ns, key, m, C10_CONCATENATE(torchgen_lib_block_, __LINE__))
#define TORCHGEN_LIB_REPLACEABLE_IMPL_NAMED(ns, key, m, body)                  \
  static void body(::torchgen_lib::ReplaceableBlock&);                         \
  static ::torchgen_lib::ReplaceableBlock C10_CONCATENATE(body, _registered)(  \
      ns, ::c10::DispatchKey::key, &body, __FILE__, __LINE__);                 \
  static void body(::torchgen_lib::ReplaceableBlock& m)
