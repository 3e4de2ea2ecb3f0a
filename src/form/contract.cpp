// From the vectors and tensors at points to element vectors and matrices.
#include <tenon/form/detail/point_kernels.hpp>
#include <tenon/parallel/detail/team_shape.hpp>

namespace tenon::detail {
namespace {

struct Tile {
  double sum[tile_width] = {};
};

/// Where one point's block of a tensor is, and the functions that it joins.
struct Pairing {
  Index item;
  /// Test function i, and `tile_width` trial functions from j on.
  int i;
  int j;
  /// The block's first entry, and the step between its rows.
  int corner;
  int step;
};

/// Adds one point, for the terms from `First` up to `End`. `row` is that of the basis.
template <int First, int End>
KOKKOS_FORCEINLINE_FUNCTION void add_point(const KernelView<const double, 3>& tensors,
                                           const KernelView<const double, 3>& basis,
                                           const Pairing& pair, int q, int row, Tile& tile) {
  for (int b = First; b < End; ++b) {
    double flux = 0;
    for (int a = First; a < End; ++a)
      flux += basis(row, a, pair.i) * tensors(pair.item, q, pair.corner + a * pair.step + b);
    for (int t = 0; t < tile_width; ++t) tile.sum[t] += flux * basis(row, b, Index{pair.j} + t);
  }
}

KOKKOS_FORCEINLINE_FUNCTION Tile sum_over_points(const Samples& samples,
                                                 const KernelView<const double, 3>& basis,
                                                 const Pairing& pair, int shift) {
  const int points = static_cast<int>(samples.values.extent(1));
  const int first_row = samples.items.variant(pair.item) * points;
  Tile tile;
  for (int q = 0; q < points; ++q) {
    const unsigned use =
        samples.uses(pair.item, q) >> shift & (BlockUse::values | BlockUse::gradients);
    if (use == BlockUse::gradients) {
      add_point<1, basis_terms>(samples.values, basis, pair, q, first_row + q, tile);
    } else if (use == BlockUse::values) {
      add_point<0, 1>(samples.values, basis, pair, q, first_row + q, tile);
    } else if (use != 0) {
      add_point<0, basis_terms>(samples.values, basis, pair, q, first_row + q, tile);
    }
  }
  return tile;
}

}  // namespace

void contract(const DefaultExec& exec, const Samples& samples,
              const KernelView<const double, 3>& basis, const DofLayout& dofs,
              const KernelView<double, 2>& vectors) {
  const int points = static_cast<int>(samples.values.extent(1));
  launch_for(
      "tenon::form::contract_vectors", range(exec, vectors.size()), KOKKOS_LAMBDA(Index k) {
        const Index item = k / dofs.size();
        const int dof = static_cast<int>(k % dofs.size());
        const int first_row = samples.items.variant(item) * points;
        const int first_term = dofs.component(dof) * basis_terms;
        double sum = 0;
        for (int q = 0; q < points; ++q) {
          for (int a = 0; a < basis_terms; ++a)
            sum +=
                basis(first_row + q, a, dofs.node(dof)) * samples.values(item, q, first_term + a);
        }
        vectors(item, dof) = sum;
      });
}

void contract(const DefaultExec& exec, const Samples& samples,
              const KernelView<const double, 3>& basis, const DofLayout& dofs,
              const KernelView<double, 3>& matrices) {
  const int tiles = divide_up(dofs.nodes, tile_width);
  const int step = dofs.components.count * basis_terms;
  const auto shape =
      TeamShape::of<DefaultExec>(Machine::of(exec), samples.count, dofs.size() * tiles);
  launch_for(
      "tenon::form::contract", shape.policy(exec), KOKKOS_LAMBDA(const Team<DefaultExec>& team) {
        const Worker<DefaultExec> worker(team, shape);
        worker.for_each_item([&](Index item, bool active) {
          worker.lanes().share(active ? dofs.size() * tiles : 0, [&](int task) {
            const int row = task / tiles;
            const int j = task % tiles * tile_width;
            const int test = dofs.component(row);
            for (int trial = 0; trial < dofs.components.count; ++trial) {
              const Pairing pair{item, dofs.node(row), j, (test * step + trial) * basis_terms,
                                 step};
              const Tile tile = sum_over_points(samples, basis, pair, BlockUse::shift(test, trial));
              TENON_UNROLL
              for (int t = 0; t < tile_width; ++t) {
                if (j + t < dofs.nodes) matrices(item, row, dofs.dof(j + t, trial)) = tile.sum[t];
              }
            }
          });
        });
      });
}

}  // namespace tenon::detail
