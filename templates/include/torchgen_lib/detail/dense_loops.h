#pragma once
// Applies a ufunc's function to dense arrays, in loops that the compiler vectorises.
// An element is `Stored` in memory, and the function computes with it as a `T`.

#include <ATen/cpu/vec/vec.h>
#include <c10/util/Half.h>
#include <c10/util/Load.h>
#include <c10/util/complex.h>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>

#ifdef __F16C__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

// Each instruction set has a namespace of its own, or the linker would take one's functions for another's.
namespace torchgen_lib::cpu_loops::inline CPU_CAPABILITY {

template <class T, class Stored>
T read_number(const Stored* element) {
  return static_cast<T>(c10::load(element));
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

// A vector's worth of numbers.
template <class T>
struct Batch {
  static constexpr int64_t kSize = at::vec::Vectorized<T>::size();

  template <class Stored>
  static Batch read(const Stored* from) {
    Batch batch;
    for (int64_t i = 0; i < kSize; ++i) {
      batch.values[i] = read_number<T>(from + i);
    }
    return batch;
  }

  template <class Stored>
  void write(Stored* to) const {
    for (int64_t i = 0; i < kSize; ++i) {
      to[i] = static_cast<Stored>(values[i]);
    }
  }

  // Compilers do not find the instructions that convert Half by themselves.
#if defined(CPU_CAPABILITY_AVX512)
  static Batch read(const c10::Half* from) {
    Batch batch;
    _mm512_storeu_ps(batch.values, _mm512_cvtph_ps(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(from))));
    return batch;
  }

  void write(c10::Half* to) const {
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), _mm512_cvtps_ph(_mm512_loadu_ps(values), _MM_FROUND_TO_NEAREST_INT));
  }
#elif defined(CPU_CAPABILITY_AVX2)
  static Batch read(const c10::Half* from) {
    Batch batch;
    _mm256_storeu_ps(batch.values, _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from))));
    return batch;
  }

  void write(c10::Half* to) const {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to), _mm256_cvtps_ph(_mm256_loadu_ps(values), _MM_FROUND_TO_NEAREST_INT));
  }
#elif defined(__aarch64__)
  static Batch read(const c10::Half* from) {
    Batch batch;
    for (int64_t i = 0; i < kSize; i += 4) {
      vst1q_f32(batch.values + i, vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(&from[i].x))));
    }
    return batch;
  }

  void write(c10::Half* to) const {
    for (int64_t i = 0; i < kSize; i += 4) {
      vst1_u16(&to[i].x, vreinterpret_u16_f16(vcvt_f16_f32(vld1q_f32(values + i))));
    }
  }
#endif

  T values[kSize];
};

// With `kTakesVectors`, the function has an overload for `Vectorized<T>`: that of a CPUVector loop.
template <class T, bool kTakesVectors, class Stored, class Function, class... Inputs>
void apply_in_batches(Function function, int64_t count, Stored* output, const Inputs*... inputs) {
  constexpr int64_t kSize = Batch<T>::kSize;
  int64_t done = 0;
  for (; done + kSize <= count; done += kSize) {
    Batch<T> results;
    if constexpr (kTakesVectors) {
      function(at::vec::Vectorized<T>::loadu(Batch<T>::read(inputs + done).values)...).store(results.values);
    } else {
      apply_to_numbers<T>(function, kSize, results.values, Batch<T>::read(inputs + done).values...);
    }
    results.write(output + done);
  }
  apply_to_numbers<T>(function, (count - done) % kSize, output + done, (inputs + done)...);
}

// A `DenseLoop::run`. The user's function, and all that it calls, is inlined here.
template <class Stored, class T, bool kTakesVectors, class Function, size_t... I>
[[gnu::flatten]] void run_dense(const void* untyped, Stored* output, const Stored* const* inputs, int64_t count) {
  const auto& function = *static_cast<const Function*>(untyped);
  if constexpr (kTakesVectors || std::same_as<Stored, c10::Half>) {
    apply_in_batches<T, kTakesVectors>(function, count, output, inputs[I]...);
  } else if constexpr (c10::is_complex<T>::value) {
    apply_to_complex<T>(function, count, output, inputs[I]...);
  } else {
    apply_to_numbers<T>(function, count, output, inputs[I]...);
  }
}

} // namespace torchgen_lib::cpu_loops::inline CPU_CAPABILITY
