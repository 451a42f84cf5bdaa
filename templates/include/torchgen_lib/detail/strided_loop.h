#pragma once
// Runs a loop for dense arrays over strided memory. An operand that is not dense passes through a small buffer, so one
// compiled loop serves every layout.

#include <torchgen_lib/detail/elements.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace torchgen_lib::cpu_loops::inline CPU_CAPABILITY {

// Computes `count` elements of dense arrays. The first operand is the output.
struct DenseLoop {
  void (*run)(const void* function, char* const* operands, int64_t count);
  const void* function;
};

// The elements that are computed in one go: a piece of a row, or several whole rows.
struct Tile {
  int64_t row, column, height, width;
};

// One tensor, as a matrix of elements of `kBytes` bytes.
template <int64_t kBytes>
class Operand {
 public:
  static constexpr int64_t kBufferSize = 4096 / kBytes;

  // The strides are in bytes.
  void point_at(char* data, int64_t column_stride, int64_t row_stride) {
    data_ = data;
    column_stride_ = column_stride;
    row_stride_ = row_stride;
  }

  // Where the loop finds a tile's elements side by side.
  char* dense(const Tile& tile) { return is_dense(tile) ? address(tile.row, tile.column) : buffer_; }

  void fill_buffer(const Tile& tile) {
    if (is_dense(tile) || repeats_previous(tile)) {
      return;
    }
    const int64_t stride = column_stride_, width = tile.width;
    for (int64_t row = 0; row < tile.height; ++row) {
      const char* __restrict from = address(tile.row + row, tile.column);
      char* __restrict to = buffer_ + row * width * kBytes;
      // The first loop is the second, in a form that the compiler can vectorise.
      if (stride == 0) {
        for (int64_t i = 0; i < width; ++i) {
          std::memcpy(to + i * kBytes, from, kBytes);
        }
      } else {
        for (int64_t i = 0; i < width; ++i) {
          std::memcpy(to + i * kBytes, from + i * stride, kBytes);
        }
      }
    }
  }

  void flush_buffer(const Tile& tile) {
    if (is_dense(tile)) {
      return;
    }
    const int64_t stride = column_stride_, width = tile.width;
    for (int64_t row = 0; row < tile.height; ++row) {
      const char* from = buffer_ + row * width * kBytes;
      char* to = address(tile.row + row, tile.column);
      for (int64_t i = 0; i < width; ++i) {
        std::memcpy(to + i * stride, from + i * kBytes, kBytes);
      }
    }
  }

 private:
  char* address(int64_t row, int64_t column) const { return data_ + row * row_stride_ + column * column_stride_; }

  bool is_dense(const Tile& tile) const {
    return column_stride_ == kBytes && (tile.height == 1 || row_stride_ == tile.width * kBytes);
  }

  // Whether the operand is broadcast so that the tile before this one has left its values in the buffer.
  bool repeats_previous(const Tile& tile) const {
    if (tile.column > 0) {
      return column_stride_ == 0;
    }
    return tile.row > 0 && tile.height > 1 && row_stride_ == 0;
  }

  char* data_;
  int64_t column_stride_;
  int64_t row_stride_;
  alignas(64) char buffer_[kBufferSize * kBytes];
};

template <size_t kOperands, int64_t kBytes>
[[gnu::noinline]] void run_in_tiles(DenseLoop loop, const Matrices& matrices) {
  constexpr int64_t kBufferSize = Operand<kBytes>::kBufferSize;
  const auto [data, strides, columns, rows] = matrices;
  Operand<kBytes> operands[kOperands];
  for (size_t i = 0; i < kOperands; ++i) {
    operands[i].point_at(data[i], strides[i], strides[kOperands + i]);
  }
  const int64_t width = std::clamp<int64_t>(columns, 1, kBufferSize);
  const int64_t height = kBufferSize / width;

  for (int64_t row = 0; row < rows; row += height) {
    for (int64_t column = 0; column < columns; column += width) {
      const Tile tile{row, column, std::min(height, rows - row), std::min(width, columns - column)};
      char* arrays[kOperands] = {operands[0].dense(tile)};
      for (size_t i = 1; i < kOperands; ++i) {
        operands[i].fill_buffer(tile);
        arrays[i] = operands[i].dense(tile);
      }
      loop.run(loop.function, arrays, tile.height * tile.width);
      operands[0].flush_buffer(tile);
    }
  }
}

// An `Elements::Loop`, whose state is a `DenseLoop`.
template <size_t kInputs, int64_t kBytes>
void run_strided(const void* state, const Matrices& matrices) {
  constexpr size_t kOperands = kInputs + 1;
  const DenseLoop loop = *static_cast<const DenseLoop*>(state);
  const auto [data, strides, columns, rows] = matrices;
  const int64_t* row_strides = strides + kOperands;
  const bool has_dense_rows =
      columns == 1 || std::all_of(strides, row_strides, [](int64_t stride) { return stride == kBytes; });
  // Short rows are joined even if they are dense, to fill the vectors.
  constexpr int64_t kShortRow = 16;
  if (!has_dense_rows || (rows > 1 && columns < kShortRow)) {
    return run_in_tiles<kOperands, kBytes>(loop, matrices);
  }
  for (int64_t row = 0; row < rows; ++row) {
    char* arrays[kOperands];
    for (size_t i = 0; i < kOperands; ++i) {
      arrays[i] = data[i] + row * row_strides[i];
    }
    loop.run(loop.function, arrays, columns);
  }
}

} // namespace torchgen_lib::cpu_loops::inline CPU_CAPABILITY
