// The flags' formulas and materials, as integrands take them.
#pragma once

#include <tenon/tenon.hpp>

#include "choose_model.hpp"
#include "expression.hpp"

namespace tenon::cli {

/// A value is the sum of both parts, and one of them is 0. So a number costs no work on the host.
struct Coefficient {
  double constant = 0;
  OnHost varying = {};

  Coefficient() = default;
  explicit Coefficient(double number) : constant(number) {}

  /// Values below `least` are refused.
  explicit Coefficient(const Expression& expression,
                       double least = -std::numeric_limits<double>::infinity()) {
    const auto checked = [expression, least](const Position& x) {
      const double value = expression(x);
      if (value >= least) return value;
      const char* const rule = least > 0 ? "; it must be positive" : "; it must not be negative";
      if (expression.constant()) throw Error(expression.name(), " gives ", value, rule);
      throw Error(expression.name(), " gives ", value, " at (", x[0], ", ", x[1], ", ", x[2], ")",
                  rule);
    };
    if (expression.constant()) {
      constant = checked({});
    } else {
      varying.function = [checked](const Point& p) {
        return checked({p.x()[0], p.x()[1], p.x()[2]});
      };
    }
  }
};

/// One quantity of the materials, cell by cell.
struct Property {
  std::vector<Expression> expressions;
  /// By cell, in the mesh's order: an index of `expressions`.
  std::vector<int> choice;

  Property(const Mesh& mesh, const Assignments& assignments)
      : choice(choice_by_cell(mesh, assignments)) {
    for (const Assignment& own : assignments) expressions.emplace_back(own.origin, own.expression);
  }
};

}  // namespace tenon::cli
