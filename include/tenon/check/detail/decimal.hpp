// Numbers as text, in kernels, where there is neither snprintf nor to_chars.
#pragma once

#include <cstdint>
#include <cstring>
#include <limits>
#include <tenon/compat/kokkos.hpp>

namespace tenon::detail {

struct NumberText {
  char chars[28] = {};
  int size = 0;

  KOKKOS_INLINE_FUNCTION void add(char c) { chars[size++] = c; }
  KOKKOS_INLINE_FUNCTION void add(const char* text) {
    while (*text != '\0') add(*text++);
  }
};

TENON_COLD void add_digits(NumberText& text, std::uint64_t value) {
  std::uint64_t power = 1;
  while (value / power >= 10) power *= 10;
  for (; power > 0; power /= 10) text.add(static_cast<char>('0' + value / power % 10));
}

TENON_COLD void add_integer(NumberText& text, std::int64_t value) {
  const auto bits = static_cast<std::uint64_t>(value);
  if (value < 0) text.add('-');
  add_digits(text, value < 0 ? 0 - bits : bits);
}

struct Scaled {
  std::uint64_t floor;
  bool exact;
};

/// mantissa × 2^twos × 10^tens, which must be below 2⁶⁴, in exact arithmetic.
TENON_COLD Scaled scale(std::uint64_t mantissa, int twos, int tens) {
  constexpr int most_limbs = 28;  // 2⁵⁶ × 5³⁴² fits.
  std::uint32_t limbs[most_limbs] = {static_cast<std::uint32_t>(mantissa),
                                     static_cast<std::uint32_t>(mantissa >> 32U)};
  const int powers[] = {twos + tens, tens};
  for (int k = 0; k < 2; ++k) {
    for (int left = powers[k]; left > 0; --left) {
      std::uint64_t carry = 0;
      TENON_NO_UNROLL
      for (std::uint32_t& limb : limbs) {
        carry += std::uint64_t{limb} * (k == 0 ? 2 : 5);
        limb = static_cast<std::uint32_t>(carry);
        carry >>= 32U;
      }
    }
  }
  bool exact = true;
  for (int k = 0; k < 2; ++k) {
    for (int left = -powers[k]; left > 0; --left) {
      std::uint64_t rest = 0;
      TENON_NO_UNROLL
      for (int i = most_limbs - 1; i >= 0; --i) {
        rest = rest << 32U | limbs[i];
        limbs[i] = static_cast<std::uint32_t>(k == 0 ? rest / 2 : rest / 5);
        rest = k == 0 ? rest % 2 : rest % 5;
      }
      exact = exact && rest == 0;
    }
  }
  return {std::uint64_t{limbs[1]} << 32U | limbs[0], exact};
}

/// digits × 10^exponent
struct Decimal {
  std::uint64_t digits;
  int exponent;
};

/// The shortest decimal that is nearer to mantissa × 2^twos than to its neighbours. At a power of
/// two, the neighbour below is half as far.
TENON_COLD Decimal shortest_decimal(std::uint64_t mantissa, int twos, bool is_power_of_two) {
  int top_bit = twos;
  for (std::uint64_t rest = mantissa; rest > 1; rest /= 2) ++top_bit;
  // Scale to 18 or 19 digits. The offset makes the division round down; log10(2) is 0.30103.
  const int tens = 17 - ((top_bit * 30103 + 40'000'000) / 100'000 - 400);
  const Scaled above = scale(4 * mantissa + 2, twos - 2, tens);
  std::uint64_t high = above.floor - (above.exact ? 1 : 0);
  std::uint64_t low = scale(4 * mantissa - (is_power_of_two ? 1 : 2), twos - 2, tens).floor;
  std::uint64_t unit = 1;
  int exponent = -tens;
  for (; high / 10 > low / 10; high /= 10, low /= 10, unit *= 10) ++exponent;
  const std::uint64_t nearest = (scale(mantissa, twos, tens).floor + unit / 2) / unit;
  return {min(max(nearest, low + 1), high), exponent};
}

/// As "1500", "0.0015" or "1.5e-30".
TENON_COLD void add_decimal(NumberText& text, Decimal value) {
  NumberText digits;
  add_digits(digits, value.digits);
  const int leading = value.exponent + digits.size - 1;
  const bool plain = leading >= -4 && leading < 16;
  const int first = plain ? leading : 0;  // The power of ten at which the first digit is written.
  for (int place = max(first, 0); place >= min(first - digits.size + 1, 0); --place) {
    if (place == -1) text.add('.');
    text.add(place <= first && first - place < digits.size ? digits.chars[first - place] : '0');
  }
  if (plain) return;
  text.add('e');
  add_integer(text, leading);
}

/// With just enough digits to read the same float or double back.
template <class Bits, class Real>
TENON_COLD void add_real(NumberText& text, Real value) {
  constexpr int fraction_bits = std::numeric_limits<Real>::digits - 1;
  constexpr int bias = std::numeric_limits<Real>::max_exponent - 1;
  Bits bits = 0;
  memcpy(&bits, &value, sizeof(bits));
  const std::uint64_t fraction = bits & ((Bits{1} << fraction_bits) - 1);
  const int biased = static_cast<int>(bits >> fraction_bits) & (2 * bias + 1);
  if (biased == 2 * bias + 1 && fraction != 0) return text.add("nan");
  if (bits >> (8 * sizeof(Bits) - 1) != 0) text.add('-');
  if (biased == 2 * bias + 1) return text.add("inf");
  if (biased == 0 && fraction == 0) return text.add('0');
  const std::uint64_t mantissa = fraction + (biased > 0 ? std::uint64_t{1} << fraction_bits : 0);
  add_decimal(text, shortest_decimal(mantissa, max(biased, 1) - bias - fraction_bits,
                                     fraction == 0 && biased > 1));
}

}  // namespace tenon::detail
