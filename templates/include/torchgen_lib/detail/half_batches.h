#pragma once
// Converts Half a vector at a time. Compilers do not find the instructions for that by themselves.

// This one must come first.
#include <torchgen_lib/detail/vectorizer.h>

// gcc 12 warns of its own AVX-512 intrinsics, wherever they are inlined.
#if defined(__AVX512F__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#include <immintrin.h>
#pragma GCC diagnostic pop
#elif defined(__F16C__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include <c10/util/Half.h>
#include <torchgen_lib/detail/dense_loops.h>

namespace torchgen_lib::cpu_loops::inline CPU_CAPABILITY {

template <>
struct BatchConversion<c10::Half> {
#if defined(CPU_CAPABILITY_AVX512)
  static constexpr int64_t kSize = 16;

  static void read(const c10::Half* from, float* to) {
    _mm512_storeu_ps(to, _mm512_cvtph_ps(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(from))));
  }

  static void write(const float* from, c10::Half* to) {
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), _mm512_cvtps_ph(_mm512_loadu_ps(from), _MM_FROUND_TO_NEAREST_INT));
  }
#elif defined(CPU_CAPABILITY_AVX2)
  static constexpr int64_t kSize = 8;

  static void read(const c10::Half* from, float* to) {
    _mm256_storeu_ps(to, _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from))));
  }

  static void write(const float* from, c10::Half* to) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to), _mm256_cvtps_ph(_mm256_loadu_ps(from), _MM_FROUND_TO_NEAREST_INT));
  }
#elif defined(__aarch64__)
  static constexpr int64_t kSize = 4;

  static void read(const c10::Half* from, float* to) {
    vst1q_f32(to, vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(&from->x))));
  }

  static void write(const float* from, c10::Half* to) {
    vst1_u16(&to->x, vreinterpret_u16_f16(vcvt_f16_f32(vld1q_f32(from))));
  }
#else
  // Apart from the user's function, these loops can be vectorised even if that cannot.
  static constexpr int64_t kSize = 8;

  static void read(const c10::Half* from, float* to) { std::copy_n(from, kSize, to); }

  static void write(const float* from, c10::Half* to) { std::copy_n(from, kSize, to); }
#endif
};

} // namespace torchgen_lib::cpu_loops::inline CPU_CAPABILITY
