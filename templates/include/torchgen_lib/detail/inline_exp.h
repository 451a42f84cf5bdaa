#pragma once
// `exp` for `float`, in a form that the compiler inlines and vectorises. It is part of most activation functions, and
// around a call of Sleef's a loop must save and load all its vectors and constants.

#include <bit>
#include <cstdint>

namespace torchgen_lib::vector_math {

// Within 1.1 ulp. It writes x as n * log(2) + r, and returns 2^n * exp(r). Few steps depend on each other, since the
// longest chain of them limits a loop's speed more than their number does.
[[gnu::always_inline]] inline float inline_exp(float x) {
  // Floats of this size are whole numbers, so the sum is rounded. Its low bits are n plus twice the exponent's bias.
  constexpr float kShift = 0x1.8p23f + 2 * 127;
  const float shifted = __builtin_fmaf(x, 1.44269502f, kShift);
  const float n = shifted - kShift;
  // log(2) is in two parts, since one float is not precise enough.
  const float r = __builtin_fmaf(n, 1.90465432e-9f, __builtin_fmaf(n, -0.693147182f, x));

  // A minimax fit of exp(r) - 1, for r up to log(2) / 2 in size.
  const float square = r * r;
  const float high = __builtin_fmaf(square, 1.38144672e-3f, __builtin_fmaf(r, 8.36878084e-3f, 4.16683927e-2f));
  const float low = __builtin_fmaf(r, 0.166665196f, 0.49999994f);
  const float excess = __builtin_fmaf(square, __builtin_fmaf(square, high, low), r);

  // 2^n itself may not be a normal float, so it is applied in two halves.
  const auto exponents = std::bit_cast<uint32_t>(shifted);
  const auto first = std::bit_cast<float>(exponents / 2 << 23);
  const auto second = std::bit_cast<float>((exponents - exponents / 2) << 23);
  const float result = __builtin_fmaf(excess, first, first) * second;

  // Further out, the result is 0 or infinite. A NaN is not chosen here, and has given a NaN above.
  const uint32_t is_far = -static_cast<uint32_t>(__builtin_fabsf(x) > 104);
  const uint32_t limit = ~static_cast<uint32_t>(std::bit_cast<int32_t>(x) >> 31) & std::bit_cast<uint32_t>(__builtin_inff());
  return std::bit_cast<float>((limit & is_far) | (std::bit_cast<uint32_t>(result) & ~is_far));
}

} // namespace torchgen_lib::vector_math
