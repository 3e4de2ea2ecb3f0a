// Formulas in x, y and z, by which flags give loads, coefficients and boundary values.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <tenon/element/cell_type.hpp>
#include <vector>

namespace tenon::cli {

/// A formula in x, y and z that a user typed. Copies share their state.
class Expression {
 public:
  /// Throws an Error that names `flag` if the text is not one formula.
  Expression(const std::string& flag, const std::string& text);

  /// Throws an Error where the value is not finite.
  double operator()(const Position& position) const;

  /// Throws an Error if it uses a coordinate.
  double number() const;

  /// The flag and the text, for a message.
  const std::string& name() const;

  /// The value, if it uses no coordinate.
  std::optional<double> constant() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// The formulas between the commas that stand outside brackets. Throws an Error unless there are
/// from `fewest` to `most`.
std::vector<Expression> expression_list(const std::string& flag, const std::string& text,
                                        int fewest, int most);

}  // namespace tenon::cli
