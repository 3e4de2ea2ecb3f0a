#include <tenon/form/detail/block_tables.hpp>
#include <tenon/parallel/detail/team_shape.hpp>

namespace tenon::detail {
namespace {

struct Tile {
  double sum[tile_width] = {};
};

/// Test function i against `tile_width` trial functions from j on, for one pair of components.
template <int Terms>
KOKKOS_FORCEINLINE_FUNCTION Tile sum_over_points(const PointTensors& tensors,
                                                 const KernelView<const double, 3>& basis,
                                                 Index cell, int i, int j, int test, int trial) {
  Tile tile;
  for (int q = 0; q < basis.extent(0); ++q) {
    for (int b = 0; b < Terms; ++b) {
      double flux = 0;
      for (int a = 0; a < Terms; ++a) {
        flux += basis(q, tensors.first_term + a, i) *
                tensors.values(cell, q, test * Terms + a, trial * Terms + b);
      }
      for (int t = 0; t < tile_width; ++t)
        tile.sum[t] += flux * basis(q, tensors.first_term + b, Index{j} + t);
    }
  }
  return tile;
}

template <int Terms>
void contract_terms(const DefaultExec& exec, const BlockTables& tables, const PointTensors& tensors,
                    const KernelView<double, 3>& matrices) {
  const KernelView<const double, 3> basis = tables.basis;
  const DofLayout dofs = tables.dofs;
  const int tiles = divide_up(dofs.nodes, tile_width);
  const auto shape =
      TeamShape::of<DefaultExec>(Machine::of(exec), tensors.values.extent(0), dofs.size() * tiles);
  launch_for(
      "tenon::form::contract", shape.policy(exec), KOKKOS_LAMBDA(const Team<DefaultExec>& team) {
        const Worker<DefaultExec> worker(team, shape);
        worker.for_each_item([&](Index cell, bool active) {
          worker.lanes().share(active ? dofs.size() * tiles : 0, [&](int task) {
            const int row = task / tiles;
            const int j = task % tiles * tile_width;
            const int test = dofs.component(row);
            for (int trial = 0; trial < dofs.components.count; ++trial) {
              Tile tile;
              if (tensors.couples_components || test == trial) {
                const int step = tensors.couples_components ? 1 : 0;
                tile = sum_over_points<Terms>(tensors, basis, cell, dofs.node(row), j, step * test,
                                              step * trial);
              }
              TENON_UNROLL
              for (int t = 0; t < tile_width; ++t) {
                if (j + t < dofs.nodes)
                  matrices(tensors.first_cell + cell, row, dofs.dof(j + t, trial)) = tile.sum[t];
              }
            }
          });
        });
      });
}

}  // namespace

void contract(const DefaultExec& exec, const BlockTables& tables, const PointTensors& tensors,
              const KernelView<double, 3>& matrices) {
  switch (tensors.terms) {
    case 1:
      return contract_terms<1>(exec, tables, tensors, matrices);
    case 2:
      return contract_terms<2>(exec, tables, tensors, matrices);
    default:
      return contract_terms<3>(exec, tables, tensors, matrices);
  }
}

}  // namespace tenon::detail
