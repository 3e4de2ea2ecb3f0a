// Streams text and numbers into an error message inside a kernel, with no allocation.
#pragma once

#include <tenon/check/detail/decimal.hpp>
#include <tenon/check/detail/message_buffer.hpp>
#include <tenon/check/detail/printable.hpp>

namespace tenon {

/// Text that a kernel can build, with no allocation. It takes integers, floating-point numbers,
/// `Kokkos::complex<double>`, booleans, characters, C strings and IndexTuples. Past 600 bytes it
/// loses text, from the middle of its longest stretch, before it loses any number.
class Message {
 public:
  TENON_COLD Message& operator<<(const detail::Printable& value) {
    using Kind = detail::Printable::Kind;
    switch (value.kind) {
      case Kind::integer:
        add_integer(value.integer);
        break;
      case Kind::natural:
        add_natural(static_cast<std::uint64_t>(value.integer));
        break;
      case Kind::real:
        add_real<std::uint64_t>(value.real[0]);
        break;
      case Kind::single:
        add_real<std::uint32_t>(static_cast<float>(value.real[0]));
        break;
      case Kind::complex:
        add_complex(value.real[0], value.real[1]);
        break;
      case Kind::boolean:
        buffer_.add(value.integer != 0 ? "true" : "false", value.integer != 0 ? 4 : 5, true);
        break;
      case Kind::character:
        add_character(static_cast<char>(value.integer));
        break;
      case Kind::text:
        add_text(value.text == nullptr ? "(null)" : value.text);
        break;
      case Kind::tuple:
        add_list(*value.tuple, "(", ", ", ")");
        break;
      case Kind::shape:
        add_list(*value.tuple, "", " x ", "");
        break;
    }
    return *this;
  }

  KOKKOS_INLINE_FUNCTION const char* c_str() const { return buffer_.c_str(); }

 private:
  KOKKOS_INLINE_FUNCTION void add_character(char c) { buffer_.add(&c, 1, false); }

  TENON_COLD void add_text(const char* text) {
    while (*text != '\0') add_character(*text++);
  }

  TENON_COLD void add_integer(std::int64_t value) {
    detail::NumberText text;
    detail::add_integer(text, value);
    buffer_.add(text.chars, text.size, true);
  }

  TENON_COLD void add_natural(std::uint64_t value) {
    detail::NumberText text;
    detail::add_digits(text, value);
    buffer_.add(text.chars, text.size, true);
  }

  template <class Bits, class Real>
  TENON_COLD void add_real(Real value) {
    detail::NumberText text;
    detail::add_real<Bits>(text, value);
    buffer_.add(text.chars, text.size, true);
  }

  TENON_COLD void add_complex(double real, double imaginary) {
    add_text("(");
    add_real<std::uint64_t>(real);
    add_text(", ");
    add_real<std::uint64_t>(imaginary);
    add_text(")");
  }

  TENON_COLD void add_list(const IndexTuple& tuple, const char* open, const char* between,
                           const char* close) {
    add_text(open);
    for (int r = 0; r < tuple.size; ++r) {
      if (r > 0) add_text(between);
      add_integer(tuple.values[r]);
    }
    add_text(close);
  }

  detail::MessageBuffer buffer_;
};

}  // namespace tenon
