// A CSR row map of any 32- or 64-bit integer type, so that the kernels that use it compile once.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <tenon/check/detail/view_memory.hpp>
#include <tenon/parallel/detail/arrays.hpp>

namespace tenon::detail {

/// Where one row's entries are.
struct RowSpan {
  Index begin;
  int length;
};

/// It reads 32-bit words, which needs no branch on the type and few of a GPU's registers.
class RowMap {
  static_assert(std::endian::native == std::endian::little);

 public:
  RowMap() = default;

  template <class Offset, class MemorySpace>
  explicit RowMap(const Array<const Offset*, MemorySpace>& offsets)
      : words_(reinterpret<const std::uint32_t>(KernelView<const Offset>(offsets))),
        width_(sizeof(Offset) == sizeof(Index) ? 2 : 1),
        is_signed_(std::is_signed_v<Offset>) {
    static_assert(sizeof(Offset) == sizeof(std::uint32_t) || sizeof(Offset) == sizeof(Index));
  }

  KOKKOS_FORCEINLINE_FUNCTION Index operator()(Index row) const {
    if (width_ == 1 && is_signed_) return static_cast<std::int32_t>(words_(row));
    return offset(row);
  }

  /// Quicker than two offsets, for a row map that is known to be sound.
  KOKKOS_FORCEINLINE_FUNCTION RowSpan span(int row) const {
    const unsigned first = static_cast<unsigned>(row) * width_;
    return {offset(row), static_cast<int>(words_(first + width_) - words_(first))};
  }

  /// Only for a row map that the plan has allocated, and is still building.
  KOKKOS_FORCEINLINE_FUNCTION void set(Index row, Index value) const {
    for (unsigned w = 0; w < width_; ++w) {
      const_cast<std::uint32_t&>(words_(row * width_ + w)) =
          static_cast<std::uint32_t>(value >> (word_bits * w));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION const void* data() const { return words_.data(); }
  Index size() const { return words_.size() / width_; }
  unsigned bits() const { return width_ * word_bits; }
  Index largest_offset() const {
    if (width_ > 1) return std::numeric_limits<Index>::max();
    return is_signed_ ? Index{std::numeric_limits<std::int32_t>::max()}
                      : Index{std::numeric_limits<std::uint32_t>::max()};
  }

 private:
  static constexpr unsigned word_bits = 32;

  KOKKOS_FORCEINLINE_FUNCTION Index offset(Index row) const {
    const unsigned first = static_cast<unsigned>(row) * width_;
    const std::uint64_t high = width_ > 1 ? words_(first + 1) : 0;
    return static_cast<Index>(high << word_bits | words_(first));
  }

  KernelView<const std::uint32_t> words_;
  /// The words of one offset.
  unsigned width_ = 1;
  bool is_signed_ = true;
};

}  // namespace tenon::detail
