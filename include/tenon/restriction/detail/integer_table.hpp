// Reads a caller's connectivity or CSR arrays in kernels, whatever their integer type and layout.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <tenon/restriction/detail/any_array.hpp>

namespace tenon::detail {

/// A View of any integer type and layout, so that the kernels that read it compile once. With rank
/// 1 it has one column.
class IntegerTable {
 public:
  IntegerTable() = default;

  template <IsArray View>
  explicit IntegerTable(const View& view)
      : width_(sizeof(typename View::value_type)),
        is_signed_(std::is_signed_v<typename View::value_type>) {
    const auto entries = strided<const typename View::value_type, 2>(view);
    bytes_ = reinterpret<const char>(memory_of(entries));
    rows_ = entries.extent(0);
    columns_ = entries.extent(1);
    row_bytes_ = entries.stride(0) * width_;
    column_bytes_ = entries.stride(1) * width_;
  }

  /// An unsigned value above 2^63 comes back negative.
  KOKKOS_INLINE_FUNCTION Index operator()(Index row, Index column) const {
    const char* const entry = &bytes_(row * row_bytes_ + column * column_bytes_);
    switch (width_) {
      case 1:
        return read<std::int8_t>(entry);
      case 2:
        return read<std::int16_t>(entry);
      case 4:
        return read<std::int32_t>(entry);
      default:
        return read<std::int64_t>(entry);
    }
  }

  /// Calls `use(entries)`, where `entries(row)` reads column 0. Plain `int`s come as a KernelView,
  /// which is far quicker to read in a loop.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void with_column(const Use& use) const {
    if (width_ == sizeof(int) && row_bytes_ == sizeof(int) && is_signed_) {
      use(reinterpret<const int>(bytes_));
    } else {
      use([&](Index row) { return (*this)(row, 0); });
    }
  }

  /// A value from `operator()` as its owner would print it.
  std::string text(Index value) const {
    return is_signed_ ? std::to_string(value) : std::to_string(static_cast<std::uint64_t>(value));
  }

  const void* data() const { return bytes_.data(); }
  bool is_signed() const { return is_signed_; }
  Index rows() const { return rows_; }
  Index columns() const { return columns_; }

 private:
  template <class Signed>
  KOKKOS_INLINE_FUNCTION Index read(const char* entry) const {
    Signed value = 0;
    memcpy(&value, __builtin_assume_aligned(entry, sizeof(Signed)), sizeof(Signed));
    return is_signed_ ? Index{value}
                      : static_cast<Index>(static_cast<std::make_unsigned_t<Signed>>(value));
  }

  KernelView<const char> bytes_;
  Index rows_ = 0;
  Index columns_ = 0;
  Index row_bytes_ = 0;
  Index column_bytes_ = 0;
  int width_ = 0;
  bool is_signed_ = false;
};

}  // namespace tenon::detail
