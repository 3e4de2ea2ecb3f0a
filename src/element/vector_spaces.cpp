// Lists the monomials that span each H(curl) and H(div) element, and that weight its moments.
#include "vector_spaces.hpp"

#include <algorithm>

namespace tenon::detail {
namespace {

using Monomial = VectorBasis::Monomial;

/// On a simplex, all up to the degree `own`. On a square or a cube, up to `own` along a component's
/// own axis, and up to `across` along the others.
std::vector<Monomial> monomials(CellType type, int components, int own, int across) {
  std::vector<Monomial> all;
  const int most = is_simplex(type) ? own : std::max(own, across);
  for (int c = 0; c < components && most >= 0; ++c) {
    for (const LatticePoint& powers : lattice(type, most)) {
      bool fits = true;
      for (int k = 0; k < dimension(type) && is_cube(type); ++k)
        fits = fits && powers[k] <= (k == c ? own : across);
      if (fits) all.push_back({c, powers});
    }
  }
  return all;
}

Monomial times_axis(int component, LatticePoint powers, int axis, double factor) {
  ++powers[axis];
  return {component, powers, factor};
}

}  // namespace

std::vector<std::vector<Monomial>> spanning_polynomials(const Element& element, CellType type) {
  const int k = element.order;
  const int dim = dimension(type);
  const bool nedelec = element.family == Family::nedelec;
  const bool is_higher_along = is_cube(type) && !nedelec;
  std::vector<std::vector<Monomial>> all;
  for (const Monomial& one :
       monomials(type, dim, is_higher_along ? k : k - 1, is_higher_along ? k - 1 : k))
    all.push_back({one});
  if (is_cube(type)) return all;

  // A simplex also has x, or the turns about the axes, times each monomial of degree k − 1.
  for (const LatticePoint& powers : lattice(type, k - 1)) {
    if (powers[0] + powers[1] + powers[2] < k - 1) continue;
    if (!nedelec) {
      all.emplace_back();
      for (int c = 0; c < dim; ++c) all.back().push_back(times_axis(c, powers, c, 1));
      continue;
    }
    // A turn about z times z is a sum of the others.
    for (int axis = dim == 3 ? 0 : 2; axis < (powers[2] == 0 ? 3 : 2); ++axis) {
      const int a = (axis + 1) % 3;
      const int b = (axis + 2) % 3;
      all.push_back({times_axis(a, powers, b, -1), times_axis(b, powers, a, 1)});
    }
  }
  return all;
}

std::vector<Monomial> moment_weights(const Element& element, CellType entity, int cell_dim) {
  const int k = element.order;
  const int dim = dimension(entity);
  if (element.family == Family::nedelec)
    return monomials(entity, dim, is_simplex(entity) ? k - dim : k - 1, k - 2);
  if (dim == cell_dim) return monomials(entity, dim, k - 2, k - 1);
  return monomials(entity, dim == cell_dim - 1 ? 1 : 0, k - 1, k - 1);
}

}  // namespace tenon::detail
