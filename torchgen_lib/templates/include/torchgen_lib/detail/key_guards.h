#pragma once
// Turns dispatch keys off until the end of a scope.

#include <c10/core/impl/LocalDispatchKeySet.h>

namespace torchgen_lib {

// Does what c10's ExcludeDispatchKeyGuard does, but in line: its two calls would show in a small kernel.
class WithoutKeys {
 public:
  C10_ALWAYS_INLINE explicit WithoutKeys(c10::DispatchKeySet keys)
      : state_(c10::impl::raw_local_dispatch_key_set), changed_(keys.raw_repr() & ~state_.excluded().raw_repr()) {
    state_.excluded_ ^= changed_;
  }
  C10_ALWAYS_INLINE ~WithoutKeys() { state_.excluded_ ^= changed_; }

  WithoutKeys(const WithoutKeys&) = delete;
  WithoutKeys& operator=(const WithoutKeys&) = delete;

 private:
  c10::impl::PODLocalDispatchKeySet& state_;
  uint64_t changed_;
};

// A compiled graph runs its kernels without autocast, so an eager call would give other dtypes and other digits.
struct WithoutAutocast : WithoutKeys {
  C10_ALWAYS_INLINE WithoutAutocast() : WithoutKeys(c10::autocast_dispatch_keyset) {}
};

// For a kernel whose history and writes have been recorded already.
struct WithoutAutograd : WithoutKeys {
  C10_ALWAYS_INLINE WithoutAutograd() : WithoutKeys(c10::autograd_dispatch_keyset_with_ADInplaceOrView) {}
};

} // namespace torchgen_lib
