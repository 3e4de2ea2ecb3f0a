// From the tensors at a pack's points to its element matrices.
#include <tenon/element/detail/axis_basis.hpp>
#include <tenon/element/detail/lattice.hpp>
#include <tenon/element/detail/quadrature.hpp>
#include <tenon/element/detail/reference_integrals.hpp>

#include "cell_packs.hpp"

#ifndef TENON_HAS_GPU

namespace tenon::detail {
namespace {

/// Of a product along one axis: each of the two functions has its value or its derivative there.
constexpr int kinds = 4;

constexpr int kind_of(int test_term, int trial_term, int axis) {
  return (test_term == 1 + axis ? 2 : 0) + (trial_term == 1 + axis ? 1 : 0);
}

/// The sums that stay in registers, side by side.
constexpr int tile = register_doubles == 2 ? 2 : 5;

template <class... Extents>
auto table(const std::vector<double>& entries, Extents... extents) {
  return KernelView<const double>("tenon::form::table", entries.data(), entries.size())
      .reshape(extents...);
}

/// Calls `work(first, sums)` for tiles that cover [0, count). `sums` is an array of zeros.
template <int Width = tile, class Work>
TENON_WIDE_INLINE void in_tiles(Index first, Index count, const Work& work) {
  for (; first + Width <= count; first += Width) {
    std::array<Wide, Width> sums;
    for (Wide& sum : sums) sum = 0;
    work(first, sums);
  }
  if constexpr (Width > 1) in_tiles<Width - 1>(first, count, work);
}

/// Calls `use(a, b)` for the pairs of terms that are set, with constant bounds.
template <class Use>
TENON_WIDE_INLINE void for_each_pair(const ReferenceTensors& tensors, const Use& use) {
#pragma GCC unroll 16
  for (int k = 0; k < basis_terms * basis_terms; ++k) {
    const int a = k / basis_terms;
    const int b = k % basis_terms;
    if ((a == 0 || b == 0) && tensors.first > 0) continue;
    if (k > 0 && tensors.end == 1) continue;
    use(a, b);
  }
}

/// For one pair of nodes along x, whose `products` are (kind, point). `all` is (point in the plane,
/// x point, test term, trial term).
TENON_WIDE_INLINE void sum_along_x(const ReferenceTensors& tensors,
                                   const KernelView<const Wide, 4>& all,
                                   const KernelView<const double, 2>& products,
                                   const KernelView<Wide, 3>& plane) {
  for (Index r = 0; r < plane.extent(0); ++r) {
    for_each_pair(tensors, [&](int a, int b) {
      Wide sum = 0;
      for (Index q = 0; q < products.extent(1); ++q)
        sum += all(r, q, a, b) * products(kind_of(a, b, 0), q);
      plane(r, a, b) = sum;
    });
  }
}

/// The same along the last axis but one. `line` is (point, kind) along the last.
template <int Dim>
TENON_WIDE_INLINE void sum_to_line(const ReferenceTensors& tensors,
                                   const KernelView<const Wide, 3>& plane,
                                   const KernelView<const double, 2>& products,
                                   Wide (*line)[kinds]) {
  const Index points = products.extent(1);
  for (Index r = 0; r < points; ++r) {
    Wide sums[kinds] = {0, 0, 0, 0};
    for (Index q = 0; q < points; ++q) {
      for_each_pair(tensors, [&](int a, int b) {
        sums[kind_of(a, b, Dim - 1)] +=
            plane(r * points + q, a, b) * products(kind_of(a, b, Dim - 2), q);
      });
    }
    for (int kind = 0; kind < kinds; ++kind) line[r][kind] = sums[kind];
  }
}

/// Here an axis's nodes are in the order of their positions.
std::vector<double> axis_products(int order, const Quadrature& rule) {
  const auto entries = tabulate_axis(order, rule.points);
  const auto basis = table(entries, 2, std::ssize(rule.points), order + 1);
  std::vector<double> all;
  for (int pair = 0; pair < (order + 1) * (order + 1); ++pair) {
    const int i = pair / (order + 1);
    const int j = pair % (order + 1);
    for (int kind = 0; kind < kinds; ++kind) {
      for (Index q = 0; q < basis.extent(1); ++q)
        all.push_back(rule.weights[q] * basis(kind / 2, q, i) * basis(kind % 2, q, j));
    }
  }
  return all;
}

std::vector<int> places_of_pairs(CellType type, int order) {
  const auto nodes = lattice(type, order);
  const int side = order + 1;
  std::vector<int> places(nodes.size() * nodes.size());
  int place = 0;
  for (const LatticePoint& test : nodes) {
    for (const LatticePoint& trial : nodes) {
      int pairs = 0;
      for (int k = 0; k < dimension(type); ++k) pairs = (pairs * side + test[k]) * side + trial[k];
      places[pairs] = place++;
    }
  }
  return places;
}

}  // namespace

PackContraction::PackContraction(CellType type, int order, int degree)
    : is_cube_(is_cube(type)), dim_(dimension(type)), axis_nodes_(order + 1) {
  const Quadrature rule = make_quadrature(type, degree);
  const Quadrature axis = make_quadrature(CellType::line, degree);
  nodes_ = static_cast<int>(lattice(type, order).size());
  points_ = static_cast<int>(rule.points.size());
  axis_points_ = static_cast<int>(axis.points.size());
  if (!is_cube_) {
    weights_ = rule.weights;
    basis_ = tabulate_lagrange(type, order, rule.points);
    integrals_ = reference_integrals(type, order, degree);
  } else {
    products_ = axis_products(order, axis);
    places_ = places_of_pairs(type, order);
  }
}

Index PackContraction::workspace() const {
  if (!is_cube_) return Index{points_} * basis_terms;
  return Index{basis_terms} * basis_terms * axis_points_ * axis_points_;
}

/// For a tensor that is the same at all points.
void PackContraction::by_reference_tensor(const ReferenceTensors& tensors,
                                          const KernelView<Wide>& block) const {
  const auto integrals = table(integrals_, block.size(), basis_terms, basis_terms);
  in_tiles(0, block.size(), [&](Index first, auto& sums) {
    for_each_pair(tensors, [&](int a, int b) {
      const Wide value = tensors.values(0, a, b);
      for (Index t = 0; t < std::ssize(sums); ++t) sums[t] += value * integrals(first + t, a, b);
    });
    for (Index t = 0; t < std::ssize(sums); ++t) block(first + t) = sums[t];
  });
}

/// For each test function: its flux at each point, then the products with the trial functions.
void PackContraction::by_points(const ReferenceTensors& tensors, const KernelView<Wide>& fluxes,
                                const KernelView<Wide>& block) const {
  const auto basis = table(basis_, points_, basis_terms, nodes_);
  const auto weights = table(weights_, points_);
  for (Index i = 0; i < nodes_; ++i) {
    for (Index q = 0; q < points_; ++q) {
      Wide flux[basis_terms] = {0, 0, 0, 0};
      for_each_pair(tensors,
                    [&](int a, int b) { flux[b] += tensors.values(q, a, b) * basis(q, a, i); });
      for (int b = 0; b < basis_terms; ++b) fluxes(q * basis_terms + b) = flux[b] * weights(q);
    }
    in_tiles(0, nodes_, [&](Index first, auto& sums) {
      for (int b = tensors.first; b < tensors.end; ++b) {
        for (Index q = 0; q < points_; ++q) {
          const Wide flux = fluxes(q * basis_terms + b);
          for (Index t = 0; t < std::ssize(sums); ++t) sums[t] += flux * basis(q, b, first + t);
        }
      }
      for (Index t = 0; t < std::ssize(sums); ++t) block(i * nodes_ + first + t) = sums[t];
    });
  }
}

/// Sum factorisation: it sums over the points along one axis at a time, for one pair of nodes on
/// that axis. `N` is an axis's number of nodes and of points, or 0 for any numbers.
template <int N, int Dim>
void PackContraction::by_axes(const ReferenceTensors& tensors, const KernelView<Wide>& workspace,
                              const KernelView<Wide>& block) const {
  constexpr int most_points = N > 0 ? N : max_quadrature_degree / 2 + 1;
  const Index pairs = N > 0 ? N * N : axis_nodes_ * axis_nodes_;
  const Index points = N > 0 ? N : axis_points_;
  const Index first_pairs = Dim == 3 ? pairs : 1;
  const Index plane = points * points;
  const auto products = table(products_, pairs, kinds, points);
  const KernelView<const int, 3> places("tenon::form::places", places_.data(), first_pairs, pairs,
                                        pairs);
  const auto all = tensors.values.reshape(plane, Dim == 3 ? points : 1, basis_terms, basis_terms);
  const auto reduced =
      workspace.part(0, plane * basis_terms * basis_terms).reshape(plane, basis_terms, basis_terms);
  // The sums over the last two axes start from these. A quadrilateral has no other axis.
  const auto planar =
      Dim == 3 ? KernelView<const Wide, 3>(reduced) : all.reshape(plane, basis_terms, basis_terms);
  for (Index first = 0; first < first_pairs; ++first) {
    if (Dim == 3)
      sum_along_x(tensors, all, products.subview(first, Kokkos::ALL, Kokkos::ALL), reduced);
    for (Index second = 0; second < pairs; ++second) {
      Wide line[most_points][kinds];
      sum_to_line<Dim>(tensors, planar, products.subview(second, Kokkos::ALL, Kokkos::ALL), line);
      in_tiles(0, pairs, [&](Index last, auto& sums) {
        for (Index q = 0; q < points; ++q) {
          for (int kind = 0; kind < kinds; ++kind) {
            for (Index t = 0; t < std::ssize(sums); ++t)
              sums[t] += line[q][kind] * products(last + t, kind, q);
          }
        }
        for (Index t = 0; t < std::ssize(sums); ++t)
          block(places(first, second, last + t)) = sums[t];
      });
    }
  }
}

void PackContraction::operator()(const ReferenceTensors& tensors, const KernelView<Wide>& workspace,
                                 const KernelView<Wide>& block) const {
  if (tensors.first == tensors.end) {
    for (Index k = 0; k < block.size(); ++k) block(k) = 0;
    return;
  }
  if (!is_cube_) {
    return tensors.values.extent(0) == 1 ? by_reference_tensor(tensors, block)
                                         : by_points(tensors, workspace, block);
  }
  if (dim_ == 2) return by_axes<0, 2>(tensors, workspace, block);
  switch (axis_nodes_ == axis_points_ ? axis_nodes_ : 0) {
    case 2:
      return by_axes<2, 3>(tensors, workspace, block);
    case 3:
      return by_axes<3, 3>(tensors, workspace, block);
    case 4:
      return by_axes<4, 3>(tensors, workspace, block);
    default:
      return by_axes<0, 3>(tensors, workspace, block);
  }
}

}  // namespace tenon::detail

#endif
