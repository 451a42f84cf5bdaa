#pragma once
// Applies a function of plain numbers to strided memory.
//
// The function is compiled into one loop over dense arrays, which the compiler vectorises. An operand that is not dense,
// or has a narrower type, passes through a small buffer. So every element gets the same arithmetic, wherever it lies.

#include <c10/util/Half.h>
#include <c10/util/complex.h>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>

#ifdef __F16C__
#include <immintrin.h>
#endif

// Each instruction set has a namespace of its own, or the linker would take one's functions for another's.
namespace torchgen_lib::cpu_loops::inline CPU_CAPABILITY {

// Computes `count` elements of dense arrays.
template <class T>
struct DenseLoop {
  void (*run)(const void* function, T* output, const T* const* inputs, int64_t count);
  const void* function;
};

template <class T, class Function, size_t... I>
[[gnu::flatten]] void run_dense(const void* shared, T* output, const T* const* inputs, int64_t count) {
  // Local copies, which no store to `output` can change.
  const Function function = *static_cast<const Function*>(shared);
  const T* const input[] = {inputs[I]...};
  if constexpr (c10::is_complex<T>::value) {
    // The two parts go to separate arrays first. Side by side, gcc fuses their products into sums whatever it is told.
    constexpr int64_t kBatch = 64;
    typename T::value_type real[kBatch], imaginary[kBatch];
    for (int64_t start = 0; start < count; start += kBatch) {
      const int64_t size = std::min(kBatch, count - start);
      for (int64_t i = 0; i < size; ++i) {
        const T result = function(input[I][start + i]...);
        real[i] = result.real();
        imaginary[i] = result.imag();
      }
      for (int64_t i = 0; i < size; ++i) {
        output[start + i] = T(real[i], imaginary[i]);
      }
    }
  } else {
    for (int64_t i = 0; i < count; ++i) {
      output[i] = function(input[I][i]...);
    }
  }
}

template <class To, class From>
To converted(const From& value) {
  if constexpr (std::same_as<From, bool>) {
    // A view of another dtype can hold any byte.
    return reinterpret_cast<const unsigned char&>(value) != 0;
  } else {
    return static_cast<To>(value);
  }
}

template <class From, class To>
void convert_dense(const From* __restrict from, To* __restrict to, int64_t count) {
  int64_t i = 0;
#ifdef __F16C__
  // Compilers do not find these instructions by themselves.
  if constexpr (std::same_as<From, c10::Half>) {
    for (; i + 8 <= count; i += 8) {
      _mm256_storeu_ps(to + i, _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i))));
    }
  } else if constexpr (std::same_as<To, c10::Half>) {
    for (; i + 8 <= count; i += 8) {
      const __m128i halves = _mm256_cvtps_ph(_mm256_loadu_ps(from + i), _MM_FROUND_TO_NEAREST_INT);
      _mm_storeu_si128(reinterpret_cast<__m128i*>(to + i), halves);
    }
  }
#endif
  for (; i < count; ++i) {
    to[i] = converted<To>(from[i]);
  }
}

// The elements that are computed in one go: a piece of a row, or several short rows.
struct Tile {
  int64_t row, column, height, width;
};

// One tensor, whose elements are `Stored` in memory and `T` in the function.
template <class Stored, class T>
class Operand {
 public:
  static constexpr int64_t kBufferSize = 256;

  // The strides are in bytes.
  void point_at(char* data, int64_t column_stride, int64_t row_stride) {
    data_ = data;
    column_stride_ = column_stride;
    row_stride_ = row_stride;
  }

  bool has_dense_rows() const { return std::same_as<Stored, T> && !std::same_as<T, bool> && is_contiguous(); }

  const T* read(const Tile& tile) {
    if (!is_buffered(tile)) {
      return reinterpret_cast<T*>(address(tile.row, tile.column));
    }
    // The first piece of a row that repeats one value has filled the buffer for the rest.
    if (column_stride_ != 0 || tile.column == 0) {
      for (int64_t row = 0; row < tile.height; ++row) {
        read_row(address(tile.row + row, tile.column), buffer() + row * tile.width, tile.width);
      }
    }
    return buffer();
  }

  // Where the results go. `finish_writing` must follow.
  T* start_writing(const Tile& tile) {
    return is_buffered(tile) ? buffer() : reinterpret_cast<T*>(address(tile.row, tile.column));
  }

  void finish_writing(const Tile& tile) {
    if (is_buffered(tile)) {
      for (int64_t row = 0; row < tile.height; ++row) {
        write_row(buffer() + row * tile.width, address(tile.row + row, tile.column), tile.width);
      }
    }
  }

 private:
  bool is_contiguous() const { return column_stride_ == sizeof(Stored); }
  bool is_buffered(const Tile& tile) const { return tile.height > 1 || !has_dense_rows(); }
  char* address(int64_t row, int64_t column) const { return data_ + row * row_stride_ + column * column_stride_; }
  T* buffer() { return reinterpret_cast<T*>(buffer_); }

  void read_row(const char* from, T* to, int64_t count) const {
    const int64_t stride = column_stride_;
    if (is_contiguous()) {
      convert_dense(reinterpret_cast<const Stored*>(from), to, count);
    } else if (stride == 0) {
      std::fill_n(to, count, converted<T>(*reinterpret_cast<const Stored*>(from)));
    } else {
      for (int64_t i = 0; i < count; ++i) {
        to[i] = converted<T>(*reinterpret_cast<const Stored*>(from + i * stride));
      }
    }
  }

  void write_row(const T* from, char* to, int64_t count) const {
    const int64_t stride = column_stride_;
    if (is_contiguous()) {
      convert_dense(from, reinterpret_cast<Stored*>(to), count);
    } else {
      for (int64_t i = 0; i < count; ++i) {
        *reinterpret_cast<Stored*>(to + i * stride) = converted<Stored>(from[i]);
      }
    }
  }

  char* data_;
  int64_t column_stride_;
  int64_t row_stride_;
  // Bytes, since an array of complex numbers would be set to zero on every call.
  alignas(64) std::byte buffer_[kBufferSize * sizeof(T)];
};

// Runs `loop` over a matrix of each operand, laid out as TensorIterator gives them: the output comes first, and
// `strides` has every operand's stride between columns, and then every one's between rows.
template <class Stored, size_t kInputs, class T>
void run_strided(DenseLoop<T> loop, char** data, const int64_t* strides, int64_t columns, int64_t rows) {
  constexpr int64_t kBufferSize = Operand<Stored, T>::kBufferSize;
  constexpr int64_t kShortRow = 8;

  std::array<Operand<Stored, T>, kInputs + 1> operands;
  bool has_dense_rows = true;
  for (size_t i = 0; i < operands.size(); ++i) {
    // A single column has no stride to speak of.
    operands[i].point_at(data[i], columns == 1 ? sizeof(Stored) : strides[i], strides[operands.size() + i]);
    has_dense_rows = has_dense_rows && operands[i].has_dense_rows();
  }
  const int64_t height = columns < kShortRow ? kBufferSize / kShortRow : 1;
  const int64_t width = has_dense_rows ? columns : kBufferSize;

  for (int64_t row = 0; row < rows; row += height) {
    for (int64_t column = 0; column < columns; column += width) {
      const Tile tile{row, column, std::min(height, rows - row), std::min(width, columns - column)};
      const T* inputs[kInputs];
      for (size_t i = 0; i < kInputs; ++i) {
        inputs[i] = operands[i + 1].read(tile);
      }
      loop.run(loop.function, operands[0].start_writing(tile), inputs, tile.height * tile.width);
      operands[0].finish_writing(tile);
    }
  }
}

} // namespace torchgen_lib::cpu_loops::inline CPU_CAPABILITY
