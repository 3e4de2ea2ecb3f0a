// The flags' formulas and materials, as integrands take them.
#pragma once

#include <tenon/tenon.hpp>

#include "arguments.hpp"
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
      detail::fail(expression.name(), " gives ", value,
                   expression.constant()
                       ? ""
                       : detail::concatenate(" at (", x[0], ", ", x[1], ", ", x[2], ")"),
                   "; it must ", least > 0 ? "be positive" : "not be negative");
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

/// The flags [GROUP=]EXPR of one property. A group's value wins over that for all cells, and a
/// later group's over an earlier one's.
struct Property {
  std::vector<Expression> expressions;
  /// By cell, in the mesh's order: an index of `expressions`.
  std::vector<int> choice;

  Property(const Mesh& mesh, const std::string& flag, const std::vector<GroupValue>& given,
           const std::string& otherwise)
      : expressions{Expression(flag, otherwise)}, choice(mesh.num_cells()) {
    for (const auto& [selector, text] : given) {
      if (selector.empty()) {
        expressions.front() = Expression(flag, text);
        continue;
      }
      const Group group = mesh.group(selector);
      if (group.dim != mesh.dim()) {
        detail::fail(flag, ": the group '", selector, "' has dimension ", group.dim,
                     "; a material needs cells, of dimension ", mesh.dim());
      }
      std::size_t first = 0;
      for (std::size_t b = 0; b < group.cells.size(); first += mesh.cells()[b++].size()) {
        for (const int cell : detail::to_host(DefaultExec(), group.cells[b]))
          choice[first + cell] = static_cast<int>(expressions.size());
      }
      expressions.emplace_back(detail::concatenate(flag, ' ', selector), text);
    }
  }
};

}  // namespace tenon::cli
