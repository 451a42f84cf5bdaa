#pragma once
// Applies a ufunc's function to dense arrays, in loops that the compiler vectorises.
// An element is `Stored` in memory, and the function computes with it as a `T`.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>

// Each instruction set has a namespace of its own, or the linker would take one's functions for another's.
namespace torchgen_lib::cpu_loops::inline CPU_CAPABILITY {

template <class T, class Stored>
T read_number(const Stored* element) {
  if constexpr (std::same_as<Stored, bool>) {
    // Any byte but zero is true, though C++ knows only 1.
    return *reinterpret_cast<const unsigned char*>(element) != 0;
  } else {
    return static_cast<T>(*element);
  }
}

template <class T, class Stored, class Function, class... Inputs>
void apply_to_numbers(Function function, int64_t count, Stored* output, const Inputs*... inputs) {
  // With one vector at a time, the processor waits for each call of Sleef: swiglu is a tenth slower.
#pragma GCC unroll 2
  for (int64_t i = 0; i < count; ++i) {
    output[i] = static_cast<Stored>(function(read_number<T>(inputs + i)...));
  }
}

// The two parts of the results go to separate arrays first. Side by side, gcc fuses their products into sums whatever
// it is told.
template <class T, class Stored, class Function, class... Inputs>
void apply_to_complex(Function function, int64_t count, Stored* output, const Inputs*... inputs) {
  constexpr int64_t kBatch = 64;
  typename T::value_type real[kBatch], imaginary[kBatch];
  for (int64_t start = 0; start < count; start += kBatch) {
    const int64_t size = std::min(kBatch, count - start);
    for (int64_t i = 0; i < size; ++i) {
      const T result = function(read_number<T>(inputs + start + i)...);
      real[i] = result.real();
      imaginary[i] = result.imag();
    }
    for (int64_t i = 0; i < size; ++i) {
      output[start + i] = static_cast<Stored>(T(real[i], imaginary[i]));
    }
  }
}

// A specialisation converts `kSize` elements to and from `float` at once, with `read` and `write`.
template <class Stored>
struct BatchConversion {};

template <class Stored>
concept IsConvertedInBatches = requires { BatchConversion<Stored>::kSize; };

// A vector's worth of numbers.
template <class T, int64_t kSize>
struct Batch {
  template <class Stored>
  static Batch read(const Stored* from) {
    Batch batch;
    if constexpr (IsConvertedInBatches<Stored>) {
      for (int64_t i = 0; i < kSize; i += BatchConversion<Stored>::kSize) {
        BatchConversion<Stored>::read(from + i, batch.values + i);
      }
    } else {
      for (int64_t i = 0; i < kSize; ++i) {
        batch.values[i] = read_number<T>(from + i);
      }
    }
    return batch;
  }

  template <class Stored>
  void write(Stored* to) const {
    if constexpr (IsConvertedInBatches<Stored>) {
      for (int64_t i = 0; i < kSize; i += BatchConversion<Stored>::kSize) {
        BatchConversion<Stored>::write(values + i, to + i);
      }
    } else {
      for (int64_t i = 0; i < kSize; ++i) {
        to[i] = static_cast<Stored>(values[i]);
      }
    }
  }

  T values[kSize];
};

// If `Vector` is not void, the function has an overload for it: that of a CPUVector loop.
template <class T, int64_t kSize, class Vector, class Stored, class Function, class... Inputs>
void apply_in_batches(Function function, int64_t count, Stored* output, const Inputs*... inputs) {
  using Numbers = Batch<T, kSize>;
  int64_t done = 0;
  for (; done + kSize <= count; done += kSize) {
    Numbers results;
    if constexpr (std::same_as<Vector, void>) {
      apply_to_numbers<T>(function, kSize, results.values, Numbers::read(inputs + done).values...);
    } else {
      function(Vector::loadu(Numbers::read(inputs + done).values)...).store(results.values);
    }
    results.write(output + done);
  }
  apply_to_numbers<T>(function, (count - done) % kSize, output + done, (inputs + done)...);
}

// On Arm a division of integer vectors gets no check for zero, so integers always go to the function for plain numbers.
#ifdef __aarch64__
template <class T>
constexpr bool kCanUseVectors = !std::integral<T>;
#else
template <class T>
constexpr bool kCanUseVectors = true;
#endif

// A `DenseLoop::run`. The user's function, and all that it calls, is inlined here.
template <class Stored, class T, class Vector, class Function, size_t... I>
[[gnu::flatten]] void run_dense(const void* untyped, char* const* operands, int64_t count) {
  const auto& function = *static_cast<const Function*>(untyped);
  auto* const output = reinterpret_cast<Stored*>(operands[0]);
  const Stored* const inputs[] = {reinterpret_cast<const Stored*>(operands[I + 1])...};
  if constexpr (!std::same_as<Vector, void> && kCanUseVectors<T>) {
    apply_in_batches<T, Vector::size(), Vector>(function, count, output, inputs[I]...);
  } else if constexpr (IsConvertedInBatches<Stored>) {
    apply_in_batches<T, BatchConversion<Stored>::kSize, void>(function, count, output, inputs[I]...);
  } else if constexpr (requires(T number) { number.imag(); }) {
    apply_to_complex<T>(function, count, output, inputs[I]...);
  } else {
    apply_to_numbers<T>(function, count, output, inputs[I]...);
  }
}

} // namespace torchgen_lib::cpu_loops::inline CPU_CAPABILITY
