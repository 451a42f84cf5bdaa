// Prints, for each call, the nanoseconds that it took in the fastest of many short batches.
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/equal.h>
#include <ATen/ops/neg.h>
#include <ATen/ops/ones.h>
#include <c10/core/InferenceMode.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

template <class Call>
void time_call(const char* name, Call call) {
  constexpr int kBatches = 300;
  constexpr int kCalls = 500;
  std::chrono::duration<double, std::nano> fastest = std::chrono::hours(1);
  for (int batch = 0; batch < kBatches; ++batch) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kCalls; ++i) {
      call();
    }
    fastest = std::min<decltype(fastest)>(fastest, std::chrono::steady_clock::now() - start);
  }
  std::printf("%s\t%f\n", name, fastest.count() / kCalls);
}

int main() {
  const auto state = c10::Dispatcher::singleton().findSchemaOrThrow("aten::neg", "").dumpState();
  TORCH_CHECK(state.find("\nCPU: registered at generated/") != std::string::npos, "the wheel's kernel is active");

  c10::InferenceMode no_autograd;
  at::Tensor x = at::ones({1});
  at::Tensor out = at::ones({1});
  time_call("structured functional", [&] { at::neg(x); });
  time_call("structured in-place", [&] { x.neg_(); });
  time_call("structured out=", [&] { at::neg_out(out, x); });
  time_call("plain", [&] { at::equal(x, x); });
}
