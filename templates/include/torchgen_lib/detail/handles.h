#pragma once
// Calls a library's own operators through the dispatcher.
//
// PyTorch's code for a call is always inlined. Here it stands in one function for each C++ signature, so that it is not
// compiled again for each operator.

#include <ATen/core/dispatch/Dispatcher.h>

#include <atomic>

namespace torchgen_lib {

// With no linkage, a function that has only one caller is inlined into it.
namespace {

template <class Schema>
class Handle;

// Finds its operator at the first call.
template <class Result, class... Arguments>
class Handle<Result(Arguments...)> {
 public:
  constexpr Handle(const char* name, const char* overload_name) : name_(name), overload_name_(overload_name) {}

  Result call(Arguments... arguments) { return get().call(std::forward<Arguments>(arguments)...); }

  Result redispatch(c10::DispatchKeySet keys, Arguments... arguments) {
    return get().redispatch(keys, std::forward<Arguments>(arguments)...);
  }

 private:
  using Typed = c10::TypedOperatorHandle<Result(Arguments...)>;

  C10_ALWAYS_INLINE const Typed& get() {
    const auto* found = found_.load(std::memory_order_acquire);
    return C10_LIKELY(found) ? *found : find();
  }

  [[gnu::cold]] C10_NOINLINE const Typed& find() {
    const auto op = c10::Dispatcher::singleton().findSchemaOrThrow(name_, overload_name_);
    const auto* made = new Typed(op.template typed<Result(Arguments...)>());
    const Typed* earlier = nullptr;
    if (found_.compare_exchange_strong(earlier, made)) {
      return *made;
    }
    delete made; // Another thread was first.
    return *earlier;
  }

  const char* name_;
  const char* overload_name_;
  std::atomic<const Typed*> found_ = nullptr;
};

// `Operator` is a struct of the library's namespace `_ops`.
template <class Operator>
C10_ALWAYS_INLINE auto& handle() {
  static constinit Handle<typename Operator::schema> its_handle(Operator::name, Operator::overload_name);
  return its_handle;
}

} // namespace

} // namespace torchgen_lib
