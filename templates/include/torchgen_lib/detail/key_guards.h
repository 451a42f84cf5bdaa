#pragma once
// Turns dispatch keys off and on until the end of a scope.

#include <c10/core/impl/LocalDispatchKeySet.h>

namespace torchgen_lib {

// Does what c10's guards do, but in line: their calls would show in a small kernel.
class KeyGuard {
 public:
  C10_ALWAYS_INLINE KeyGuard(c10::DispatchKeySet off, c10::DispatchKeySet on)
      : state_(&c10::impl::raw_local_dispatch_key_set) {
    asm("" : "+r"(state_)); // Or gcc looks the thread's state up again in the destructor, which costs a call.
    const auto excluded = state_->excluded().raw_repr();
    changed_ = (off.raw_repr() & ~excluded) | (on.raw_repr() & excluded);
    state_->excluded_ ^= changed_;
  }
  C10_ALWAYS_INLINE ~KeyGuard() { state_->excluded_ ^= changed_; }

  KeyGuard(const KeyGuard&) = delete;
  KeyGuard& operator=(const KeyGuard&) = delete;

 private:
  c10::impl::PODLocalDispatchKeySet* state_;
  uint64_t changed_;
};

// Gives a kernel or a formula the same operators to call, however it was reached.
// - A compiled graph runs without autocast, so an eager call would give other dtypes and other digits.
// - A graph's first run is under a dispatch mode, which turns off the keys that give `conj()` its meaning.
class KernelScope : KeyGuard {
 public:
  C10_ALWAYS_INLINE KernelScope() : KeyGuard(c10::autocast_dispatch_keyset, lazy_values) {}

 private:
  static constexpr c10::DispatchKeySet lazy_values{
      c10::DispatchKey::Conjugate,
      c10::DispatchKey::Negative,
      c10::DispatchKey::ZeroTensor};
};

// For a call whose history and writes have been recorded already.
class WithoutAutograd : KeyGuard {
 public:
  C10_ALWAYS_INLINE WithoutAutograd() : KeyGuard(c10::autograd_dispatch_keyset_with_ADInplaceOrView, {}) {}
};

} // namespace torchgen_lib
