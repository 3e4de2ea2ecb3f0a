#include "expression.hpp"

#include <muParser.h>

#include <cmath>
#include <numbers>
#include <regex>
#include <tenon/check/error.hpp>

namespace tenon::cli {

struct Expression::State {
  std::string name;
  mu::Parser parser;
  Position position{};
  bool is_constant = false;
};

Expression::Expression(const std::string& flag, const std::string& text)
    : state_(std::make_shared<State>()) {
  state_->name = detail::concatenate(flag, ": '", text, "'");
  mu::Parser& parser = state_->parser;
  if (std::regex_search(text, std::regex("(^|[^=<>!])=($|[^=])"))) {
    detail::fail(state_->name, " assigns with '='; compare with '=='");
  }
  try {
    parser.DefineConst("pi", std::numbers::pi);
    for (int k = 0; k < 3; ++k) parser.DefineVar(std::string(1, "xyz"[k]), &state_->position[k]);
    parser.SetExpr(text);
    parser.Eval();
    if (parser.GetNumResults() != 1) {
      detail::fail(state_->name, " is a list; give one value, and write decimals with a point");
    }
    state_->is_constant = parser.GetUsedVar().empty();
  } catch (const mu::ParserError& error) {
    detail::fail(state_->name, " is not an expression in x, y and z: ", error.GetMsg());
  }
}

double Expression::operator()(const Position& position) const {
  state_->position = position;
  const double value = state_->parser.Eval();
  if (!std::isfinite(value)) {
    detail::fail(state_->name, " is not finite at (", position[0], ", ", position[1], ", ",
                 position[2], ")");
  }
  return value;
}

std::optional<double> Expression::constant() const {
  return state_->is_constant ? std::optional((*this)({})) : std::nullopt;
}

}  // namespace tenon::cli
