// A kernel's message prints numbers exactly, and when it is too long it loses words, not numbers.
#include <bit>
#include <charconv>
#include <limits>

#include "support/error_message.hpp"
#include "support/on_device.hpp"

namespace tenon::test {

/// The text that a kernel makes of each value.
template <class T>
std::vector<std::string> kernel_texts(const std::vector<T>& values) {
  const auto inputs = device_vector(values);
  const auto texts = detail::zeros<char**>(DefaultExec(), "test::texts", values.size(), 64);
  Kokkos::parallel_for(
      "test::format", values.size(), KOKKOS_LAMBDA(int i) {
        Message message;
        message << inputs(i);
        for (int k = 0; message.c_str()[k] != '\0'; ++k) texts(i, k) = message.c_str()[k];
      });
  const auto chars = host_vector(texts);
  std::vector<std::string> result;
  for (std::size_t i = 0; i < chars.size(); i += 64) result.emplace_back(&chars[i]);
  return result;
}

namespace {

using testing::ElementsAre;

template <class... Values>
std::string text(const Values&... values) {
  Message message;
  (message << ... << values);
  return message.c_str();
}

TEST(Message, Integers) {
  using Limits = std::numeric_limits<Index>;
  EXPECT_THAT(kernel_texts<Index>({0, -1, 10, Limits::min(), Limits::max()}),
              ElementsAre("0", "-1", "10", "-9223372036854775808", "9223372036854775807"));
  EXPECT_THAT(kernel_texts<std::uint64_t>({~std::uint64_t{0}}),
              ElementsAre("18446744073709551615"));
  EXPECT_THAT(kernel_texts<std::int8_t>({-65}), ElementsAre("-65"));
}

TEST(Message, Reals) {
  using Limits = std::numeric_limits<double>;
  EXPECT_THAT(kernel_texts<double>({0, -0.0, 1500, 0.1, 0.1 + 0.2, -0.00025, 2.5e-5, 1e15, 1e16}),
              ElementsAre("0", "-0", "1500", "0.1", "0.30000000000000004", "-0.00025", "2.5e-5",
                          "1000000000000000", "1e16"));
  EXPECT_THAT(kernel_texts<double>(
                  {Limits::max(), Limits::denorm_min(), -Limits::infinity(), Limits::quiet_NaN()}),
              ElementsAre("1.7976931348623157e308", "5e-324", "-inf", "nan"));
  EXPECT_THAT(kernel_texts<float>({0.1F, 3.4028235e38F}), ElementsAre("0.1", "3.4028235e38"));
  EXPECT_THAT(kernel_texts<Kokkos::complex<double>>({{1, -2.5}}), ElementsAre("(1, -2.5)"));
}

template <class Real, class Bits>
void expect_round_trips() {
  using Limits = std::numeric_limits<Real>;
  std::mt19937_64 random(1);
  std::vector<Real> values;
  for (int e = Limits::min_exponent - Limits::digits; e < Limits::max_exponent; ++e) {
    values.push_back(std::ldexp(Real{1}, e));
    const auto any = std::bit_cast<Real>(static_cast<Bits>(random()));
    if (std::isfinite(any)) values.push_back(any);
  }
  const auto texts = kernel_texts(values);
  for (std::size_t i = 0; i < values.size(); ++i) {
    Real back = 0;
    std::from_chars(texts[i].data(), texts[i].data() + texts[i].size(), back);
    ASSERT_EQ(back, values[i]) << texts[i];
  }
}

TEST(Message, RealsReadBackExactly) {
  expect_round_trips<double, std::uint64_t>();
  expect_round_trips<float, std::uint32_t>();
}

TEST(Message, TextBooleansAndTuples) {
  const char* const absent = nullptr;
  EXPECT_EQ(text("Körper ", true, ',', false, ' ', absent), "Körper true,false (null)");
  EXPECT_THAT(kernel_texts<IndexTuple>({IndexTuple(7, -2, 0U), IndexTuple()}),
              ElementsAre("(7, -2, 0)", "()"));
}

TEST(Message, LosesTheMiddleOfItsLongestTextBeforeAnyNumber) {
  const std::string label = "start" + std::string(5000, 'x') + "end";
  const std::string result =
      text(1, " is near '", label.c_str(), "' at ", -1.5e-300, " and then ", IndexTuple(7, 2));
  EXPECT_LE(result.size(), 600U);
  EXPECT_THAT(result, testing::MatchesRegex(
                          "1 is near 'startx+\\.\\.\\.x+end' at -1.5e-300 and then \\(7, 2\\)"));
}

TEST(Message, NeverCutsANumberOrACharacter) {
  std::string umlauts;
  for (int i = 0; i < 400; ++i) umlauts += "ö";
  EXPECT_THAT(text(umlauts.c_str(), 42), testing::MatchesRegex("(ö)+\\.\\.\\.(ö)+42"));
  for (int offset = 0; offset < 12; ++offset) {
    Message message;
    message << std::string(offset, 'a').c_str();
    for (int i = 0; i < 100; ++i) message << "€" << 123456789;
    EXPECT_THAT(message.c_str(), testing::MatchesRegex("( 123456789){59}( |€)?\\.\\.\\."));
  }
}

TEST(Message, GivesUpEvenShortTextsForNumbers) {
  Message message;
  for (int i = 0; i < 30; ++i) message << " stress = " << 1.0 / 3;
  EXPECT_THAT(message.c_str(), testing::MatchesRegex("(( stress =)? 0.3333333333333333){30}"));
}

TEST(Message, KeepsEveryNumberAmongManyLongTexts) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 50; ++trial) {
    Message message;
    std::string expected;
    for (int i = 0; i < 20; ++i) {
      const auto number = random();
      message << std::string(1 + random() % 200, 'x').c_str() << number;
      expected += "[x.]+" + std::to_string(number);
    }
    ASSERT_THAT(message.c_str(), testing::MatchesRegex(expected));
  }
}

}  // namespace
}  // namespace tenon::test
