// Parses and evaluates the flags' formulas with muParser, and catches slips such as a < x < b.
#include "expression.hpp"

#include <muParser.h>

#include <charconv>
#include <cmath>
#include <numbers>
#include <regex>
#include <tenon/check/error.hpp>

namespace tenon::cli {

namespace {

/// Whether one comparison takes the result of another, with no brackets to say so: a < x < b.
bool chains_comparisons(std::string_view text) {
  // For each open bracket: whether the operand under way holds a comparison.
  std::vector<bool> compares{false};
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto is_among = [&](std::string_view signs) {
      return signs.find(text[i]) != std::string_view::npos;
    };
    if (text[i] == '(') compares.push_back(false);
    if (text[i] == ')' && compares.size() > 1) compares.pop_back();
    if (is_among("&|?:,")) compares.back() = false;
    if (!is_among("<>=!")) continue;
    if (compares.back()) return true;
    compares.back() = true;
    if (text.substr(i + 1).starts_with('=')) ++i;
  }
  return false;
}

}  // namespace

struct Expression::State {
  std::string name;
  /// A parser takes long to make and much memory, so only a formula that varies keeps one.
  std::optional<mu::Parser> parser;
  Position position{};
  double constant = 0;
};

Expression::Expression(const std::string& flag, const std::string& text)
    : state_(std::make_shared<State>()) {
  state_->name = std::string(flag) + ": '" + text + "'";
  const char* const end = text.data() + text.size();
  const auto [stop, fault] = std::from_chars(text.data(), end, state_->constant);
  if (stop == end && fault == std::errc() && std::isfinite(state_->constant)) return;
  mu::Parser& parser = state_->parser.emplace();
  static const std::regex assigns("(^|[^=<>!])=($|[^=])");
  if (std::regex_search(text, assigns)) {
    throw Error(state_->name, " assigns with '='; compare with '=='");
  }
  try {
    parser.DefineConst("pi", std::numbers::pi);
    for (int k = 0; k < 3; ++k) parser.DefineVar(std::string(1, "xyz"[k]), &state_->position[k]);
    parser.SetExpr(text);
    state_->constant = parser.Eval();
    if (parser.GetNumResults() != 1) {
      throw Error(state_->name, " is a list; give one value, and write decimals with a point");
    }
    if (parser.GetUsedVar().empty()) state_->parser.reset();
  } catch (const mu::ParserError& error) {
    throw Error(state_->name, " is not an expression in x, y and z: ", error.GetMsg());
  }
  if (chains_comparisons(text))
    throw Error(state_->name, " compares the result of a comparison; for a range write a<x && x<b");
}

double Expression::operator()(const Position& position) const {
  state_->position = position;
  const double value = state_->parser ? state_->parser->Eval() : state_->constant;
  if (!std::isfinite(value)) {
    throw Error(state_->name, " is not finite at (", position[0], ", ", position[1], ", ",
                position[2], ")");
  }
  return value;
}

std::optional<double> Expression::constant() const {
  return state_->parser ? std::nullopt : std::optional((*this)({}));
}

double Expression::number() const {
  if (state_->parser) throw Error(state_->name, " must be a number, with no x, y or z");
  return (*this)({});
}

const std::string& Expression::name() const { return state_->name; }

std::vector<Expression> expression_list(const std::string& flag, const std::string& text,
                                        int fewest, int most) {
  std::vector<std::string> parts(1);
  int depth = 0;
  for (const char c : text) {
    depth += c == '(' ? 1 : c == ')' ? -1 : 0;
    if (c == ',' && depth == 0) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  if (std::ssize(parts) < fewest || std::ssize(parts) > most) {
    throw Error(
        flag, ": '", text, "' needs ", fewest, fewest < most ? " or " + std::to_string(most) : "",
        " values, with commas between them and points for decimals, but has ", parts.size());
  }
  std::vector<Expression> list;
  list.reserve(parts.size());
  for (const std::string& part : parts) list.emplace_back(flag, part);
  return list;
}

}  // namespace tenon::cli
