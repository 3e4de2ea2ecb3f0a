// From a function of position to its dofs.
#include <tenon/element/detail/vector_basis.hpp>
#include <tenon/space/field.hpp>

namespace tenon::detail {
namespace {

Array<Vec3*> nodal_values(const DefaultExec& exec, const Space& space,
                          const KernelView<const int>& nodes, const Evaluator& function) {
  const Coordinates all_array = space.node_coordinates();
  const auto array = allocate<double**>(exec, "tenon::interpolate::positions", nodes.size(), 3);
  const KernelView all = all_array;
  const KernelView chosen = array;
  launch_for(
      "tenon::interpolate::positions", range(exec, chosen.size()),
      KOKKOS_LAMBDA(Index k) { chosen(k / 3, k % 3) = all(nodes(k / 3), k % 3); });
  auto values = function(exec, array);
  fence(exec, "tenon::interpolate");
  return values;
}

/// A basis' moments, for kernels.
struct MomentTables {
  /// (column): the first point, the first direction, and how many there are.
  Array<int**> runs;
  Array<Vec3*> directions;
  BasisByPoint geometry;

  MomentTables(const DefaultExec& exec, const VectorBasis& basis, const CellBlock& block)
      : geometry(tabulate_geometry(block, basis.moment_points())) {
    std::vector<int> all_runs;
    std::vector<Vec3> all;
    for (const Moment& moment : basis.moments()) {
      all_runs.insert(all_runs.end(), {moment.first_point, static_cast<int>(all.size()),
                                       static_cast<int>(moment.directions.size())});
      for (const auto& [x, y, z] : moment.directions) all.push_back({{x, y, z}});
    }
    runs = to_device<int**>(exec, "tenon::interpolate::moments", all_runs, basis.columns(), 3);
    directions = to_device<Vec3*>(exec, "tenon::interpolate::directions", all, all.size());
  }
};

/// What a direction in the reference cell measures in space.
KOKKOS_INLINE_FUNCTION Vec3 in_space(const Frame& frame, const Vec3& direction, bool is_flux) {
  Vec3 gradient[3];
  if (is_flux) frame.invert(gradient);
  Vec3 sum;
  for (int a = 0; a < 3; ++a)
    sum += direction[a] * (is_flux ? frame.ratio() * gradient[a] : frame.tangent[a]);
  return sum;
}

/// Sets `out` for those of the `nodes` that block b owns.
void take_moments(const DefaultExec& exec, const Space& space, std::size_t b,
                  const MomentTables& tables, const KernelView<const int>& nodes,
                  const Evaluator& function, const KernelView<Vec3>& out) {
  const BlockPlaces places = space.numbering().places[b];
  const KernelView owners = space.numbering().owners;
  const KernelView columns = space.vector_blocks()[b].columns;
  const KernelView runs = tables.runs;
  const KernelView directions = tables.directions;
  const CellMap map(space.mesh().coordinates(), space.cells()[b], tables.geometry);
  const bool is_flux = space.element().family == Family::raviart_thomas;
  const auto start_array = allocate<int*>(exec, "tenon::interpolate::starts", nodes.size() + 1);
  const KernelView starts = start_array;
  const int width = places.nodes_per_element;
  const Index count = lay_out(
      "tenon::interpolate::count_points", exec, starts.size(),
      KOKKOS_LAMBDA(Index i) {
        if (i == nodes.size() || owners(nodes(i)) < places.first || owners(nodes(i)) >= places.end)
          return 0;
        const int place = owners(nodes(i)) - places.first;
        return int{runs(column_of(columns(place / width, place % width)), 2)};
      },
      KOKKOS_LAMBDA(Index i, Index before, Index) { starts(i) = static_cast<int>(before); });
  const auto position_array = allocate<double**>(exec, "tenon::interpolate::positions", count, 3);
  const auto weight_array = allocate<Vec3*>(exec, "tenon::interpolate::weights", count);
  const KernelView positions = position_array;
  const KernelView weights = weight_array;
  launch_for(
      "tenon::interpolate::place_points", range(exec, nodes.size()), KOKKOS_LAMBDA(Index i) {
        const int place = owners(nodes(i)) - places.first;
        for (int k = 0; k < starts(i + 1) - starts(i); ++k) {
          // An owner's functions are never negated.
          const int column = column_of(columns(place / width, place % width));
          const Frame frame = map(place / width, runs(column, 0) + k);
          for (int a = 0; a < 3; ++a) positions(starts(i) + k, a) = frame.position[a];
          weights(starts(i) + k) = in_space(frame, directions(runs(column, 1) + k), is_flux);
        }
      });
  const auto value_array = function(exec, position_array);
  const KernelView values = value_array;
  launch_for(
      "tenon::interpolate::moments", range(exec, nodes.size()), KOKKOS_LAMBDA(Index i) {
        for (int k = starts(i); k < starts(i + 1); ++k) out(i)[0] += dot(weights(k), values(k));
      });
  fence(exec, "tenon::interpolate");
}

}  // namespace

Array<Vec3*> dofs_of(const DefaultExec& exec, const Space& space, const Indices& nodes,
                     const Evaluator& function) {
  if (space.element().is_nodal()) return nodal_values(exec, space, nodes, function);
  // A moment has up to 125 points, so this many take at most 150 MB.
  constexpr Index most = 1 << 14;
  const auto size = static_cast<Index>(nodes.size());
  auto dofs = zeros<Vec3*>(exec, "tenon::interpolate::dofs", size);
  for (std::size_t b = 0; b < space.cells().size(); ++b) {
    const MomentTables tables(exec, *space.vector_blocks()[b].basis, space.cells()[b]);
    for (Index first = 0; first < size; first += most) {
      const Index count = min(most, size - first);
      take_moments(exec, space, b, tables, KernelView(nodes).part(first, count), function,
                   KernelView(dofs).part(first, count));
    }
  }
  return dofs;
}

void interpolate_any(const AnyField& field, const Evaluator& function) {
  const ProfilingRegion region("tenon::interpolate");
  const DefaultExec exec;
  const DofLayout dofs = field.space.restriction().layout();
  const Indices node_array = allocate<int*>(exec, "tenon::interpolate::nodes", dofs.nodes);
  const KernelView nodes = node_array;
  launch_for(
      "tenon::interpolate::list_nodes", range(exec, dofs.nodes),
      KOKKOS_LAMBDA(Index i) { nodes(i) = static_cast<int>(i); });
  const auto array = dofs_of(exec, field.space, node_array, function);
  const KernelView given = array;
  const KernelView values = field.values;
  launch_for(
      "tenon::interpolate", range(exec, dofs.nodes), KOKKOS_LAMBDA(Index node) {
        for (int c = 0; c < dofs.components.count; ++c)
          values(dofs.dof(static_cast<int>(node), c)) = given(node)[c];
      });
  fence(exec, "tenon::interpolate");
}

}  // namespace tenon::detail
