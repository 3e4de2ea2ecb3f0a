// Whether a system is well posed: on each loaded piece, the matrix must resist every rigid motion.
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/solve/detail/system.hpp>
#include <tenon/sparse/detail/matrix_rows.hpp>

namespace tenon::detail {
namespace {

using HostVector = std::vector<double>;

/// Reads what other threads may be lowering with atomics. An old value only costs another pass.
KOKKOS_FORCEINLINE_FUNCTION int load_shared(const volatile int& place) { return place; }

/// The rows of the graph that a space's matrix would have, with repeats and no values.
struct SpaceRows {
  RestrictionView map;
  DofLayout dofs;

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(Index row, const Body& body) const {
    const Run run = map.run(dofs.node(static_cast<int>(row)));
    for (int k = run.begin; k < run.end; ++k) {
      const int position = map.positions(k);
      const BlockShape& block = map.blocks(map.block_of(position));
      const int first = position - block.local_node(position);
      for (int n = first; n < first + block.nodes_per_element; ++n) {
        for (int c = 0; c < dofs.components.count; ++c) body(dofs.dof(map.nodes(n), c), 0.0);
      }
    }
  }
};

/// For each free dof, the lowest one that the graph joins it to without passing a fixed one.
template <class Rows>
std::vector<int> lowest_in_piece(const System& system, const Rows& A) {
  const auto array = allocate<int*>(system.exec, "tenon::solve::pieces", system.layout.size());
  const KernelView lowest = array;
  const KernelView free = system.free;
  launch_for(
      "tenon::solve::start_pieces", range(system.exec, lowest.size()),
      KOKKOS_LAMBDA(Index row) { lowest(row) = static_cast<int>(row); });
  // Each pass hangs the higher of two joined trees under the lower, until none is left to join.
  const auto join = KOKKOS_LAMBDA(Index row) {
    const auto root = [&](int dof) {
      int top = dof;
      for (int up = load_shared(lowest(top)); up != top; up = load_shared(lowest(top))) top = up;
      if (load_shared(lowest(dof)) != top) Kokkos::atomic_fetch_min(&lowest(dof), top);
      return top;
    };
    int joined = 0;
    if (free(row) == 0) return joined;
    A.for_each(row, [&](int column, double) {
      if (free(column) == 0) return;
      const int a = root(static_cast<int>(row));
      const int b = root(column);
      if (a == b) return;
      Kokkos::atomic_fetch_min(&lowest(max(a, b)), min(a, b));
      joined = 1;
    });
    return joined;
  };
  while (total("tenon::solve::join_pieces", system.exec, lowest.size(), join) > 0) {
  }
  return to_host(system.exec, array);
}

std::vector<int> lowest_in_piece(const System& system) {
  if (const auto* const matrix = std::get_if<Matrix>(&system.A))
    return lowest_in_piece(system, MatrixRows(*matrix));
  const auto& data = std::get<MatrixFree>(system.A).space().restriction().data();
  return lowest_in_piece(system, SpaceRows{RestrictionView(data), data.dofs});
}

/// Vectors that are handled on all pieces at once. A piece's number is its lowest dof.
struct Pieces {
  std::vector<int> of;

  HostVector dots(const HostVector& x, const HostVector& y) const {
    HostVector sums(of.size());
    for (std::size_t i = 0; i < of.size(); ++i) sums[of[i]] += x[i] * y[i];
    return sums;
  }

  /// Removes from `x` its parts along the orthonormal `basis`, and scales it to length 1. Where
  /// less than `tolerance` times the length of `scale` is left, it becomes 0. Returns each piece's
  /// scaling.
  HostVector orthonormalise(HostVector& x, const std::vector<HostVector>& basis,
                            const HostVector& scale, double tolerance) const {
    const HostVector floor = dots(scale, scale);
    for (const HostVector& earlier : basis) {
      const HostVector along = dots(x, earlier);
      for (std::size_t i = 0; i < of.size(); ++i) x[i] -= along[of[i]] * earlier[i];
    }
    HostVector factors = dots(x, x);
    for (std::size_t p = 0; p < of.size(); ++p)
      factors[p] = factors[p] > tolerance * tolerance * floor[p] ? 1 / std::sqrt(factors[p]) : 0;
    for (std::size_t i = 0; i < of.size(); ++i) x[i] *= factors[of[i]];
    return factors;
  }
};

/// Motion m of the free dofs: first a shift of each component, then turns about the piece's first
/// node.
HostVector rigid_motion(const DofLayout& dofs, const HostVector& free, const Pieces& pieces,
                        const HostVector& positions, int m) {
  const int count = dofs.components.count;
  HostVector motion(free.size());
  for (int dof = 0; dof < dofs.size(); ++dof) {
    if (m < count) {
      motion[dof] = dofs.component(dof) == m ? free[dof] : 0;
      continue;
    }
    Vec3 axis;
    axis[2 - (m - count)] = 1;
    Vec3 arm;
    for (int k = 0; k < 3; ++k)
      arm[k] = positions[Index{3} * dofs.node(dof) + k] -
               positions[Index{3} * dofs.node(pieces.of[dof]) + k];
    motion[dof] = free[dof] * cross(axis, arm)[dofs.component(dof)];
  }
  return motion;
}

/// "between (0, 0, 0) and (1, 2, 0)"
std::string describe_extent(const System& system, const Pieces& pieces, int piece) {
  const HostVector positions = to_host(system.exec, system.on_space->positions());
  std::string corners[2];
  for (int k = 0; k < 3; ++k) {
    HostVector own;
    for (int dof = piece; dof < std::ssize(pieces.of); ++dof) {
      if (pieces.of[dof] == piece) own.push_back(positions[Index{3} * system.layout.node(dof) + k]);
    }
    const auto [low, high] = std::minmax_element(own.begin(), own.end());
    corners[0] += concatenate(k == 0 ? "" : ", ", *low);
    corners[1] += concatenate(k == 0 ? "" : ", ", *high);
  }
  return concatenate("between (", corners[0], ") and (", corners[1], ")");
}

[[noreturn]] void fail_loose(const System& system, const Pieces& pieces, int piece, int m) {
  const int count = system.layout.components.count;
  const std::string freedom = count == 1   ? "nothing on it is fixed"
                              : m >= count ? "its supports let it turn"
                              : count > 3  ? concatenate("nothing holds its component ", m)
                                           : concatenate("nothing holds it along ", "xyz"[m]);
  const std::string which =
      system.on_space == nullptr
          ? concatenate("solve: the piece of the graph with dof ", piece)
          : concatenate(system.on_space->space().mesh().source(), ": the piece of the mesh at ",
                        describe_position(system.on_space->positions(), system.layout.node(piece)),
                        ", ", describe_extent(system, pieces, piece), ",");
  throw NotConverged(concatenate(
      which, " has a load, but ", freedom,
      "; fix more of it, join it to the rest, or look for a stiffness that is 0 or tiny"));
}

}  // namespace

void require_support(const System& system, const Vector& load) {
  // A force below this part of its own terms is rounding.
  constexpr double negligible = 1e-13;
  constexpr double dependent = 1e-8;
  const DefaultExec& exec = system.exec;
  const int count = system.layout.components.count;
  const int turns = system.on_space != nullptr ? count * (count - 1) / 2 : 0;
  const Pieces pieces{lowest_in_piece(system)};
  const HostVector free = to_host(exec, system.free);
  const HostVector positions =
      turns > 0 ? to_host(exec, system.on_space->positions()) : HostVector();
  const HostVector host_load = to_host(exec, load);
  const HostVector loaded = pieces.dots(host_load, host_load);
  const Vector product = system.make("rigid_force");
  std::vector<HostVector> motions;
  std::vector<HostVector> forces;
  for (int m = 0; m < count + turns; ++m) {
    HostVector motion = rigid_motion(system.layout, free, pieces, positions, m);
    const HostVector is_new = pieces.orthonormalise(motion, motions, HostVector(motion), dependent);
    const Vector moved =
        to_device<double*>(exec, "tenon::solve::rigid_motion", motion, motion.size());
    system.apply(moved, product);
    HostVector force = to_host(exec, product);
    const HostVector resisted =
        pieces.orthonormalise(force, forces, to_host(exec, system.magnitudes(moved)), negligible);
    for (int piece = 0; piece < std::ssize(loaded); ++piece) {
      if (loaded[piece] > 0 && is_new[piece] > 0 && resisted[piece] == 0)
        fail_loose(system, pieces, piece, m);
    }
    motions.push_back(std::move(motion));
    forces.push_back(std::move(force));
  }
}

}  // namespace tenon::detail
