// Arithmetic on packs, in the widest vectors that the library is built for.
#pragma once

#include <functional>
#include <tenon/form/detail/cpu/point_pack.hpp>

namespace tenon::detail {

#if defined(__AVX512F__)
inline constexpr int register_doubles = 8;
#elif defined(__AVX__)
inline constexpr int register_doubles = 4;
#else
inline constexpr int register_doubles = 2;
#endif

class Simd;

template <>
inline constexpr bool is_simd<Simd> = true;

/// A Pack in registers.
class alignas(Pack) Simd {
  using Register __attribute__((vector_size(register_doubles * sizeof(double)))) = double;
  using Bits __attribute__((vector_size(sizeof(Register)))) = std::int64_t;
  /// A Register at any double's address. g++ would do a memcpy of one in pieces of 16 bytes.
  using InMemory
      __attribute__((vector_size(sizeof(Register)), aligned(sizeof(double)), may_alias)) = double;
  static constexpr int parts = pack_width / register_doubles;

 public:
  Simd() = default;
  // g++ would copy by 16 bytes, and a wider load of the copy would stall.
  TENON_INLINE Simd(const Simd& other) { *this = other; }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it owns nothing.
  TENON_INLINE Simd& operator=(const Simd& other) {
#pragma GCC unroll 4
    for (int r = 0; r < parts; ++r) parts_[r] = other.parts_[r];
    return *this;
  }
  TENON_INLINE Simd(double value) {
    for (Register& part : parts_) part = value - Register{};
  }
  TENON_INLINE Simd(const Pack& pack) {
    for (int r = 0; r < parts; ++r) parts_[r] = reinterpret_cast<const InMemory*>(pack.lane)[r];
  }
  TENON_INLINE void store(Pack& pack) const {
    for (int r = 0; r < parts; ++r) reinterpret_cast<InMemory*>(pack.lane)[r] = parts_[r];
  }

  /// From `value(lane)`.
  template <class Value>
  TENON_INLINE static Simd of(const Value& value) {
    Simd result;
    for (int r = 0; r < parts; ++r) {
      [&]<int... L>(std::integer_sequence<int, L...>) {
        result.parts_[r] = Register{value(r * register_doubles + L)...};
      }
      (std::make_integer_sequence<int, register_doubles>());
    }
    return result;
  }

  TENON_INLINE double operator[](int lane) const {
    return parts_[lane / register_doubles][lane % register_doubles];
  }

  friend Simd operator+(const Simd& a, const Simd& b) { return each(a, b, std::plus()); }
  friend Simd operator-(const Simd& a, const Simd& b) { return each(a, b, std::minus()); }
  friend Simd operator*(const Simd& a, const Simd& b) { return each(a, b, std::multiplies()); }
  friend Simd operator/(const Simd& a, const Simd& b) { return each(a, b, std::divides()); }
  TENON_INLINE Simd& operator+=(const Simd& b) { return *this = *this + b; }

  friend TENON_INLINE Simd max(const Simd& a, const Simd& b) {
    return each(a, b, [](Register x, Register y) { return x > y ? x : y; });
  }

  friend TENON_INLINE Simd fabs(const Simd& a) {
    return each(a, -0.0, [](Register x, Register sign) { return Register(Bits(x) & ~Bits(sign)); });
  }
  /// Whether a lane has a bit set.
  friend TENON_INLINE bool any(const Simd& a) {
    Bits bits{};
    for (const Register& part : a.parts_) bits |= Bits(part);
    std::int64_t all = 0;
    for (int lane = 0; lane < register_doubles; ++lane) all |= bits[lane];
    return all != 0;
  }
  /// All bits are set in the lanes where `a > b` does not hold.
  friend TENON_INLINE Simd unless_above(const Simd& a, const Simd& b) {
    return each(a, b, [](Register x, Register y) { return Register(~(x > y)); });
  }

  friend TENON_INLINE Simd sqrt(const Simd& a) {
    Pack roots;
    a.store(roots);
    TENON_KEEP_LOOP
    for (double& x : roots.lane) x = pure::sqrt(x);
    return roots;
  }

  /// Stores each lane of `pack_width` Simds in the array `row(lane)`.
  template <class Row>
  TENON_INLINE static void transpose(const KernelView<const Simd>& wides, const Row& row) {
    constexpr int n = register_doubles;
    repeat<parts * parts>([&](int tile) {
      const int first = tile % parts * n;
      Register all[n];
      repeat<n>([&](int k) { all[k] = wides(first + k).parts_[tile / parts]; });
      swap_corners<n / 2>(all, std::make_integer_sequence<int, n>());
      repeat<n>([&](int k) {
        *reinterpret_cast<InMemory*>(row(tile / parts * n + k).part(first, n).data()) = all[k];
      });
    });
  }

 private:
  /// Transposes a square: it swaps its two corners of side `S`, and then those of each quarter.
  template <int S, int N, int... L>
  TENON_INLINE static void swap_corners(Register (&all)[N],
                                        std::integer_sequence<int, L...> lanes) {
    TENON_UNROLL_ALWAYS
    for (int k = 0; k < N; ++k) {
      if ((k & S) != 0) continue;
      const Register upper = all[k];
      all[k] = __builtin_shufflevector(upper, all[k | S], ((L & S) == 0 ? L : N + L - S)...);
      all[k | S] = __builtin_shufflevector(upper, all[k | S], ((L & S) == 0 ? L + S : N + L)...);
    }
    if constexpr (S > 1) swap_corners<S / 2>(all, lanes);
  }

  template <class Operation>
  TENON_INLINE static Simd each(const Simd& a, const Simd& b, const Operation& operation) {
    Simd result;
    for (int r = 0; r < parts; ++r) result.parts_[r] = operation(a.parts_[r], b.parts_[r]);
    return result;
  }

  Register parts_[parts];
};

using SimdVec = Vec3Of<Simd>;

/// The gather's, for a pack.
template <class Value>
TENON_INLINE Simd in_each(const PackCells& cells, const Value& value) {
  return Simd::of([&](int lane) { return value(cells.cell[lane]); });
}

}  // namespace tenon::detail
