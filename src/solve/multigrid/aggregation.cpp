// Groups a level's nodes into aggregates, along the strong links between them.
//
// The *roots* are a maximal set of nodes of which no two are within two links. Each takes its
// neighbours. For small aggregates, the nodes that are left choose roots among themselves in the
// same way. The last ones join a neighbour's aggregate. Every choice depends on the nodes' numbers
// alone.
#include "make_graph.hpp"
#include "steps.hpp"

namespace tenon::detail::multigrid {
namespace {

/// A link is *strong* for a node if it is more than this part of the node's largest. A flat
/// hexahedron's links across its diagonals reach a quarter, and must not count.
constexpr float strong_link = 0.26F;

struct Links {
  GraphRows graph;
  /// By entry: how hard a shift of the column's node pulls the row's along, beside the row's own
  /// stiffness. An entry that pushes it back, as on a flat cell's wide side, counts as 0.
  KernelView<const float> sizes;
  /// By node: the largest of those. It is 0 for a node that its own diagonal holds, as a penalty
  /// does, and which needs no coarse level.
  KernelView<const float> largest;

  TENON_INLINE bool is_strong(Index node, float size) const {
    return largest(node) > 0 && size > strong_link * largest(node);
  }
  TENON_INLINE float size(Index node, int k) const { return sizes(graph.offsets(node) + k); }
};

template <int N>
void measure_links(const DefaultExec& exec, Size<N> size, const BlockMatrix<float>& matrix,
                   const KernelView<const double, 3>& modes, int shifts,
                   const KernelView<const double>& motion, const KernelView<float>& sizes,
                   const KernelView<float>& largest) {
  // The least part of a node's own motion that its neighbours must account for.
  constexpr double coupled = 0.1;
  const BlockRows<const float, N, N> A = matrix;
  for_each_row(
      "tenon::multigrid::measure_links", exec, largest.size(), sizes.size(),
      KOKKOS_LAMBDA(Index node, const RowLanes& lanes) {
        const Index first = A.offsets(node);
        const double pulled = lanes.sum(A.length(node), [&](int k) {
          const int other = A.columns(first + k);
          double work = 0;
          for (int m = 0; m < shifts; ++m) {
            for (int j = 0; j < size; ++j) {
              for (int i = 0; i < size; ++i)
                work += modes(node, i, m) * A.block(node, k)(i, j) * modes(other, j, m);
            }
          }
          sizes(first + k) =
              other != node && work < 0 ? static_cast<float>(-work / motion(node)) : 0;
          return double{sizes(first + k)};
        });
        // Each lane reads what it has written itself.
        const float most = lanes.greatest(A.length(node), [&](int k) { return sizes(first + k); });
        lanes.once([&] { largest(node) = pulled > coupled ? most : 0; });
      });
}

/// By node: the square of its shifts, in the units of the scaled matrix.
Vector motion_sizes(const DefaultExec& exec, const KernelView<const double, 3>& modes, int shifts) {
  Vector array = allocate<double*>(exec, "tenon::multigrid::motion_sizes", modes.extent(0));
  const KernelView sizes = array;
  launch_for(
      "tenon::multigrid::motion_sizes", range(exec, sizes.size()), KOKKOS_LAMBDA(Index node) {
        double square = 0;
        for (int i = 0; i < modes.extent(1); ++i) {
          for (int m = 0; m < shifts; ++m) square += modes(node, i, m) * modes(node, i, m);
        }
        sizes(node) = square;
      });
  return array;
}

/// The links that are strong for both their ends.
struct StrongColumns {
  Links links;
  KernelView<const double> motion;

  TENON_INLINE int groups(Index node) const {
    return links.largest(node) > 0 ? links.graph.length(node) : 0;
  }
  template <class Visit>
  TENON_INLINE void for_each(Index node, int k, const Visit& visit) const {
    const int other = links.graph.column(node, k);
    const float size = links.size(node, k);
    if (links.is_strong(node, size) &&
        links.is_strong(other, static_cast<float>(size * (motion(node) / motion(other)))))
      visit(other);
  }
};

/// Above all priorities, and below them.
constexpr std::uint32_t is_root = ~0U;
constexpr std::uint32_t is_out = 0;

/// No two nodes have the same.
KOKKOS_INLINE_FUNCTION std::uint32_t priority(Index node) {
  constexpr std::uint32_t mask = (1U << 31) - 1;
  auto bits = static_cast<std::uint32_t>(node);
  for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 15) * 0x2C1B3C6DU & mask;
  return bits + 1;
}

/// Makes new aggregates, numbered from `first`, among the nodes that have none. A root needs
/// `least` neighbours among them. Returns their count.
int grow_from_roots(const DefaultExec& exec, const GraphRows& strong, const KernelView<int>& of,
                    int least, int first) {
  const auto state_array =
      allocate<std::uint32_t**>(exec, "tenon::multigrid::states", 2, of.size());
  const KernelView states = KernelView(state_array).subview(0, Kokkos::ALL);
  // By node: the highest state among it and its neighbours. It stays once it is a root's, or out.
  const KernelView nearby = KernelView(state_array).subview(1, Kokkos::ALL);
  launch_for(
      "tenon::multigrid::start_roots", range(exec, of.size()), KOKKOS_LAMBDA(Index node) {
        int count = 0;
        for (int k = 0; of(node) < 0 && k < strong.length(node); ++k)
          count += of(strong.column(node, k)) < 0 ? 1 : 0;
        states(node) = count >= least ? priority(node) : is_out;
        nearby(node) = of(node) < 0 ? 1 : is_out;
      });
  const auto highest = KOKKOS_LAMBDA(const KernelView<const std::uint32_t>& values, Index node) {
    std::uint32_t most = values(node);
    for (Index k = strong.offsets(node); k < strong.offsets(node + 1); ++k)
      most = max(most, values(strong.columns(k)));
    return most;
  };
  for (Index undecided = 1; undecided > 0;) {
    launch_for(
        "tenon::multigrid::look_around", range(exec, of.size()), KOKKOS_LAMBDA(Index node) {
          if (nearby(node) != is_root && nearby(node) != is_out)
            nearby(node) = highest(states, node);
        });
    undecided = total(
        "tenon::multigrid::choose_roots", exec, of.size(), KOKKOS_LAMBDA(Index node) {
          if (states(node) == is_root || states(node) == is_out) return 0;
          const std::uint32_t most = highest(nearby, node);
          if (most != is_root && most != states(node)) return 1;
          states(node) = most == is_root ? is_out : is_root;
          return 0;
        });
  }
  const Index count = lay_out(
      "tenon::multigrid::number_roots", exec, of.size(),
      KOKKOS_LAMBDA(Index node) { return states(node) == is_root ? 1 : 0; },
      KOKKOS_LAMBDA(Index node, Index before, Index own) {
        if (own != 0) of(node) = first + static_cast<int>(before);
      });
  launch_for(
      "tenon::multigrid::join_roots", range(exec, of.size()), KOKKOS_LAMBDA(Index node) {
        for (int k = 0; of(node) < 0 && k < strong.length(node); ++k) {
          if (states(strong.column(node, k)) == is_root) of(node) = of(strong.column(node, k));
        }
      });
  fence(exec, "tenon::multigrid::release_states");
  return static_cast<int>(count);
}

/// Each node that is left takes the aggregate of its strongest neighbour that has one.
Array<int*> join_strongest(const DefaultExec& exec, const Links& links,
                           const Array<int*>& before_array) {
  auto array = allocate<int*>(exec, "tenon::multigrid::aggregates", before_array.size());
  const KernelView before = before_array;
  const KernelView of = array;
  launch_for(
      "tenon::multigrid::join_strongest", range(exec, of.size()), KOKKOS_LAMBDA(Index node) {
        of(node) = before(node);
        if (of(node) >= 0) return;
        float best = 0;
        for (int k = 0; k < links.graph.length(node); ++k) {
          const int group = before(links.graph.column(node, k));
          const float size = links.size(node, k);
          if (group < 0 || size <= best || !links.is_strong(node, size)) continue;
          best = size;
          of(node) = group;
        }
      });
  fence(exec, "tenon::multigrid::join_strongest");
  return array;
}

struct ReachedAggregates {
  Links links;
  KernelView<const int> of;

  TENON_INLINE int groups(Index node) const { return of(node) >= 0 ? links.graph.length(node) : 0; }
  template <class Visit>
  TENON_INLINE void for_each(Index node, int k, const Visit& visit) const {
    const int other = links.graph.column(node, k);
    if (k == 0) visit(of(node));
    if (of(other) >= 0 && links.is_strong(node, links.size(node, k))) visit(of(other));
  }
};

}  // namespace

Aggregates aggregate(const DefaultExec& exec, const BlockMatrix<float>& A, const NodeBlocks& modes,
                     int shifts, bool prefers_small) {
  const ProfilingRegion region("tenon::multigrid::aggregate");
  const int nodes = A.graph.rows();
  const Index entries = A.graph.entries();
  const auto sizes = allocate<float*>(exec, "tenon::multigrid::link_sizes", entries);
  const auto largest = allocate<float*>(exec, "tenon::multigrid::largest_links", nodes);
  const Vector motion = motion_sizes(exec, modes, shifts);
  with_size(A.height, [&](auto size) {
    measure_links(exec, size, A, modes, shifts, motion, sizes, largest);
  });
  const Links links{A.graph, sizes, largest};
  const Graph strong = make_graph(exec, nodes, nodes, entries, StrongColumns{links, motion});
  auto of = allocate<int*>(exec, "tenon::multigrid::aggregates", nodes);
  Kokkos::deep_copy(exec, of, -1);
  int count = grow_from_roots(exec, strong, of, 1, 0);
  // Half as many neighbours as a node has on average.
  const int least = std::max(2, static_cast<int>(strong.entries() / 2 / std::max(nodes, 1)));
  if (prefers_small) count += grow_from_roots(exec, strong, of, least, count);
  of = join_strongest(exec, links, join_strongest(exec, links, of));
  return {of, make_graph(exec, nodes, count, entries, ReachedAggregates{links, of})};
}

}  // namespace tenon::detail::multigrid
