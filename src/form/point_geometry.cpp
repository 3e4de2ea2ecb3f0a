#include <tenon/form/detail/sampler.hpp>
#include <tenon/mesh/detail/blocks.hpp>

namespace tenon::detail {
namespace {

/// The outside of interior facets only lowers their size.
void measure_cells(const DefaultExec& exec, const Coordinates& array, const CellBlock& block,
                   const CellMap& map, const Items& items, bool is_outside,
                   const KernelView<ItemGeometry>& shared) {
  const KernelView<const double, 2> coordinates = array;
  const KernelView nodes = block.nodes;
  const int vertices = num_vertices(block.type);
  launch_for(
      "tenon::form::measure_cells", range(exec, shared.size()), KOKKOS_LAMBDA(Index item) {
        const int cell = items.cell(item);
        Vec3 corners[max_vertices];
        double longest = 0;
        TENON_UNROLL
        for (int a = 0; a < max_vertices; ++a) {
          if (a >= vertices) break;
          corners[a] = position_of(coordinates, nodes(cell, a));
          TENON_UNROLL
          for (int b = 0; b < a; ++b)
            longest = max(longest, dot(corners[a] - corners[b], corners[a] - corners[b]));
        }
        if (is_outside) {
          shared(item).size = min(shared(item).size, sqrt(longest));
        } else {
          shared(item) = {map(cell, map.points() - 1).orientation(), sqrt(longest)};
        }
      });
}

}  // namespace

PointGeometry::PointGeometry(Sampler& sampler, const Sampling& sampling, Index first,
                             const KernelView<ItemGeometry>& shared)
    : items_(sampling.piece, first),
      map_(sampler.space().mesh().coordinates(), sampler.space().cells()[sampling.piece.block],
           sampling.rule.geometry),
      shared_(shared),
      weights_(sampling.rule.weights),
      normals_(sampling.rule.normals),
      order_(data_of(sampler.space()).cell_order[sampling.piece.block]),
      faults_(sampler.faults(sampling.piece.block)),
      by_points_(sampling.rule.size()),
      use_(sampling.use),
      nudged_rows_(sampling.rule.nudged_rows),
      is_along_axes_(sampling.is_along_axes || sampling.use != nullptr || sampling.piece.outside) {
  const BlockLabels labels = sampler.labels(sampling);
  if (!labels.group) groups_ = labels.groups;
  group_ = labels.group.value_or(0);
  first_cell_ = labels.first_cell;
  first_datum_ = labels.first_datum;
  measure_cells(sampler.exec(), sampler.space().mesh().coordinates(),
                sampler.space().cells()[sampling.piece.block], map_, items_, false, shared);
  if (const auto& outside = sampling.piece.outside) {
    measure_cells(sampler.exec(), sampler.space().mesh().coordinates(),
                  sampler.space().cells()[outside->block], map_, {*outside, first}, true, shared);
  }
}

}  // namespace tenon::detail
