// Builds p-multigrid's prolongator, which interpolates high-order nodes from their cell's vertices.
#include "order_one.hpp"

#include <tenon/element/detail/lagrange_basis.hpp>
#include <tenon/element/detail/lattice.hpp>

#include "make_graph.hpp"

namespace tenon::detail::multigrid {
namespace {

Array<double***> tabulate_weights(const DefaultExec& exec, const Space& space) {
  constexpr double rounding = 1e-12;
  constexpr std::size_t most_nodes = std::size_t{max_order + 1} * (max_order + 1) * (max_order + 1);
  std::vector<double> all;
  for (const CellBlock& block : space.cells()) {
    const std::vector<Position> points = lattice_positions(block.type, space.element().order);
    const std::vector<double> table = tabulate_lagrange(block.type, 1, points);
    const std::size_t count = num_vertices(block.type);
    for (std::size_t k = 0; k < most_nodes * max_vertices; ++k) {
      const std::size_t node = k / max_vertices;
      const std::size_t v = k % max_vertices;
      const double weight = node < count ? (node == v ? 1 : 0)
                            : node < points.size() && v < count
                                ? table[node * basis_terms * count + v]
                                : 0;
      all.push_back(std::abs(weight) > rounding ? weight : 0);
    }
  }
  return to_device<double***>(exec, "tenon::multigrid::vertex_weights", all, space.cells().size(),
                              most_nodes, max_vertices);
}

/// Each fine node as a mean of the vertices of the first cell that holds it.
struct Interpolation {
  RestrictionView map;
  KernelView<const double, 3> weights;
  KernelView<const int> coarse_of;

  /// Calls `use(vertex's fine node, weight)`.
  template <class Use>
  TENON_INLINE void for_each_vertex(Index node, const Use& use) const {
    const int position = map.positions(map.offsets(node));
    const int b = map.block_of(position);
    const int local = map.blocks(b).local_node(position);
    for (int v = 0; v < max_vertices; ++v) {
      if (weights(b, local, v) != 0) use(map.nodes(position - local + v), weights(b, local, v));
    }
  }

  TENON_INLINE double weight(Index node, int coarse) const {
    double sum = 0;
    for_each_vertex(node,
                    [&](int vertex, double own) { sum += coarse_of(vertex) == coarse ? own : 0; });
    return sum;
  }

  TENON_INLINE int groups(Index /*node*/) const { return 1; }
  template <class Visit>
  TENON_INLINE void for_each(Index node, int /*group*/, const Visit& visit) const {
    for_each_vertex(node, [&](int vertex, double) { visit(coarse_of(vertex)); });
  }
};

/// Group k is the k-th cell at a vertex.
struct CellVertices {
  Interpolation interpolation;
  KernelView<const int> vertices;

  TENON_INLINE int groups(Index coarse) const {
    return interpolation.map.run(vertices(coarse)).size();
  }
  template <class Visit>
  TENON_INLINE void for_each(Index coarse, int k, const Visit& visit) const {
    const RestrictionView& map = interpolation.map;
    const int position = map.positions(map.offsets(vertices(coarse)) + k);
    const int b = map.block_of(position);
    const int first = position - map.blocks(b).local_node(position);
    for (int v = 0; v < max_vertices && interpolation.weights(b, v, v) != 0; ++v)
      visit(interpolation.coarse_of(map.nodes(first + v)));
  }
};

Array<int*> find_vertices(const DefaultExec& exec, const Interpolation& interpolation,
                          const KernelView<int>& coarse_of) {
  Array<int*> array = list_where(
      exec, coarse_of.size(), KOKKOS_LAMBDA(Index node) {
        int count = 0;
        interpolation.for_each_vertex(node, [&](int, double) { ++count; });
        return count == 1;
      });
  const KernelView vertices = array;
  launch_for(
      "tenon::multigrid::number_vertices", range(exec, vertices.size()),
      KOKKOS_LAMBDA(Index k) { coarse_of(vertices(k)) = static_cast<int>(k); });
  return array;
}

void choose_units(const DefaultExec& exec, const GraphRows& R,
                  const KernelView<const double, 3>& lower, const KernelView<double>& units,
                  const KernelView<double, 3>& modes) {
  for_each_row(
      "tenon::multigrid::choose_units", exec, units.size(), R.columns.size(),
      KOKKOS_LAMBDA(Index coarse, const RowLanes& lanes) {
        const double most = lanes.greatest(R.length(coarse), [&](int k) {
          double own = 0;
          for (int c = 0; c < lower.extent(1); ++c)
            own = max(own, lower(R.column(coarse, k), c, c));
          return own;
        });
        lanes.once([&] {
          units(coarse) = most > 0 ? 1 / most : 0;
          for (int c = 0; c < modes.extent(1); ++c) {
            for (int m = 0; m < modes.extent(2); ++m) modes(coarse, c, m) *= most;
          }
        });
      });
}

void write_weights(const DefaultExec& exec, const Interpolation& interpolation,
                   const KernelView<const double, 3>& lower, const KernelView<const double>& units,
                   const BlockRows<float, 0, 0>& P) {
  launch_for(
      "tenon::multigrid::interpolate", range(exec, lower.extent(0)), KOKKOS_LAMBDA(Index node) {
        for (int k = 0; k < P.length(node); ++k) {
          const int coarse = P.column(node, k);
          const double weight = interpolation.weight(node, coarse) * units(coarse);
          for (int i = 0; i < P.height; ++i) {
            for (int j = 0; j < P.width; ++j)
              P.block(node, k)(i, j) = static_cast<float>(lower(node, j, i) * weight);
          }
        }
      });
}

}  // namespace

OrderOne::OrderOne(const DefaultExec& exec, const Space& space)
    : space_(space),
      coarse_of_(allocate<int*>(exec, "tenon::multigrid::coarse_nodes", space.num_nodes())),
      weights_(tabulate_weights(exec, space)) {
  vertices_ = find_vertices(exec, {space.restriction().view(), weights_, {}}, coarse_of_);
  units_ = allocate<double*>(exec, "tenon::multigrid::units", vertices_.size());
}

Graph OrderOne::graph(const DefaultExec& exec) const {
  return make_graph(exec, space_.num_nodes(), static_cast<int>(vertices_.size()),
                    space_.num_nodes(),
                    Interpolation{space_.restriction().view(), weights_, coarse_of_});
}

Graph OrderOne::coarse_graph(const DefaultExec& exec) const {
  const RestrictionView map = space_.restriction().view();
  const auto size = static_cast<int>(vertices_.size());
  return make_graph(exec, size, size, map.nodes.size(),
                    CellVertices{{map, weights_, coarse_of_}, vertices_});
}

void OrderOne::set_values(const DefaultExec& exec, const NodeBlocks& lower, const Prolongator& P,
                          const NodeBlocks& modes) {
  choose_units(exec, P.transpose.graph, lower, units_, modes);
  write_weights(exec, {space_.restriction().view(), weights_, coarse_of_}, lower, units_, P.matrix);
}

}  // namespace tenon::detail::multigrid
