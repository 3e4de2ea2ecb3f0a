// Finds the H(curl) and H(div) bases dual to their moments, for each orientation of edge and face.
#include <cmath>
#include <tenon/element/detail/quadrature.hpp>

#include "vector_spaces.hpp"

namespace tenon::detail {
namespace {

using Monomial = VectorBasis::Monomial;

/// The value, or the derivative along axis `term` − 1.
double term_of(Monomial monomial, int term, const Position& point, const Position& centre) {
  double product = monomial.factor * (term > 0 ? monomial.powers[term - 1]-- : 1);
  for (int k = 0; k < 3; ++k) {
    for (int n = 0; n < monomial.powers[k]; ++n) product *= point[k] - centre[k];
  }
  return product;
}

/// Weight × point. They are made orthogonal, with a mean square of 1, so that the basis is well
/// conditioned.
Dense weights_at(const std::vector<Monomial>& weights, CellType type, const Quadrature& rule) {
  const std::size_t points = rule.points.size();
  const Position centre = centre_of(type);
  const double measure = make_quadrature(type, 0).weights[0];
  Dense values(weights.size(), points);
  const auto mean = [&](std::size_t i, std::size_t j) {
    double sum = 0;
    for (std::size_t q = 0; q < points; ++q) sum += rule.weights[q] * values(i, q) * values(j, q);
    return sum / measure;
  };
  for (std::size_t i = 0; i < weights.size(); ++i) {
    for (std::size_t q = 0; q < points; ++q)
      values(i, q) = term_of(weights[i], 0, rule.points[q], centre);
    for (std::size_t j = 0; j < i; ++j) {
      const double along = weights[j].component == weights[i].component ? mean(i, j) : 0;
      for (std::size_t q = 0; q < points; ++q) values(i, q) -= along * values(j, q);
    }
    const double length = std::sqrt(mean(i, i));
    for (std::size_t q = 0; q < points; ++q) values(i, q) /= length;
  }
  return values;
}

Dense part(const Dense& whole, std::size_t row, std::size_t rows, std::size_t column,
           std::size_t columns) {
  Dense result(rows, columns);
  for (std::size_t k = 0; k < result.entries.size(); ++k)
    result.entries[k] = whole(row + k / columns, column + k % columns);
  return result;
}

void set_part(Dense& whole, std::size_t row, std::size_t column, const Dense& given) {
  for (std::size_t k = 0; k < given.entries.size(); ++k)
    whole(row + k / given.columns, column + k % given.columns) = given.entries[k];
}

}  // namespace

std::vector<DofEntity> dof_entities(const Element& element, CellType type, int cell_dim) {
  std::vector<DofEntity> all;
  int dofs = 0;
  int columns = 0;
  for (int dim = 1; dim <= dimension(type); ++dim) {
    for (const SubCell& entity : entities(type, dim)) {
      const auto own = static_cast<int>(moment_weights(element, entity.type, cell_dim).size());
      if (own == 0) continue;
      all.push_back({dim < cell_dim ? orderings(entity) : std::vector{entity}, own, dofs, columns});
      dofs += own;
      columns += own * static_cast<int>(all.back().orderings.size());
    }
  }
  return all;
}

VectorBasis::VectorBasis(const Element& element, CellType type)
    : centre_(centre_of(type)), polynomials_(spanning_polynomials(element, type)) {
  const auto all = dof_entities(element, type, dimension(type));
  for (const DofEntity& entity : all) {
    for (const SubCell& ordering : entity.orderings) add_moments(element, type, ordering);
  }
  const std::size_t size = polynomials_.size();
  const Dense values = moments_of_polynomials();
  Dense first_orderings(size, size);
  for (const DofEntity& entity : all) {
    set_part(first_orderings, entity.first_dof, 0,
             part(values, entity.first_column, entity.dofs, 0, size));
  }
  // An entity's functions in any other ordering are sums of those in its first.
  const Dense first_basis = inverted(first_orderings);
  coefficients_ = Dense(size, moments_.size());
  for (const DofEntity& entity : all) {
    const Dense own = part(first_basis, 0, size, entity.first_dof, entity.dofs);
    for (std::size_t o = 0; o < entity.orderings.size(); ++o) {
      const std::size_t column = entity.first_column + o * entity.dofs;
      set_part(coefficients_, 0, column,
               own * inverted(part(values, column, entity.dofs, 0, size) * own));
    }
  }
}

void VectorBasis::add_moments(const Element& element, CellType type, const SubCell& entity) {
  // The margin is for functions that are interpolated.
  const Quadrature rule = make_quadrature(entity.type, 2 * element.order + 2);
  const auto weights = moment_weights(element, entity.type, dimension(type));
  const Dense values = weights_at(weights, entity.type, rule);
  const bool is_flux = element.family == Family::raviart_thomas && entity.type != type;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const Position along =
        is_flux ? outward_normal(type, entity) : axis_of(entity, weights[i].component);
    moments_.push_back({static_cast<int>(moment_points_.size()), {}});
    for (std::size_t q = 0; q < rule.points.size(); ++q) {
      const double scale = rule.weights[q] * values(i, q);
      moments_.back().directions.push_back({scale * along[0], scale * along[1], scale * along[2]});
    }
  }
  for (const Position& point : rule.points) moment_points_.push_back(in_cell(entity, point));
}

Dense VectorBasis::polynomials_at(const std::vector<Position>& points) const {
  Dense table(points.size() * vector_terms, polynomials_.size());
  for (std::size_t row = 0; row < points.size() * basis_terms; ++row) {
    const std::size_t q = row / basis_terms;
    const int term = static_cast<int>(row % basis_terms);
    for (std::size_t p = 0; p < polynomials_.size(); ++p) {
      for (const Monomial& monomial : polynomials_[p]) {
        table((q * 3 + monomial.component) * basis_terms + term, p) +=
            term_of(monomial, term, points[q], centre_);
      }
    }
  }
  return table;
}

Dense VectorBasis::moments_of_polynomials() const {
  Dense values(moments_.size(), polynomials_.size());
  const Dense table = polynomials_at(moment_points_);
  for (std::size_t m = 0; m < moments_.size(); ++m) {
    for (std::size_t k = 0; k < 3 * moments_[m].directions.size(); ++k) {
      const std::size_t row = (std::size_t{3} * moments_[m].first_point + k) * basis_terms;
      for (std::size_t p = 0; p < polynomials_.size(); ++p)
        values(m, p) += moments_[m].directions[k / 3][k % 3] * table(row, p);
    }
  }
  return values;
}

std::vector<double> VectorBasis::tabulate(const std::vector<Position>& points) const {
  return (polynomials_at(points) * coefficients_).entries;
}

}  // namespace tenon::detail
