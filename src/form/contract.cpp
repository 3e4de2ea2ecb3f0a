// From the vectors and tensors at points to element vectors and matrices.
#include <tenon/form/detail/point_kernels.hpp>
#include <tenon/parallel/detail/team_shape.hpp>

namespace tenon::detail {
namespace {

/// A lane sums a square of N × N entries of the block that joins two components. Along each side,
/// it has every `step`th node from the first, so that adjacent lanes write adjacent entries.
template <int N>
struct Tile {
  int tests[N];
  int trials[N];
  double sum[N][N] = {};

  /// Past the last node it repeats that one, so there is no remainder loop.
  KOKKOS_FORCEINLINE_FUNCTION Tile(int first_test, int first_trial, int step, int nodes) {
    TENON_UNROLL
    for (int k = 0; k < N; ++k) {
      tests[k] = min(first_test + k * step, nodes - 1);
      trials[k] = min(first_trial + k * step, nodes - 1);
    }
  }

  /// Adds one point, for the terms from `First` up to `End`. `basis` is (term, node).
  template <int First, int End, class Tensor>
  KOKKOS_FORCEINLINE_FUNCTION void add(const KernelView<const double, 2>& basis,
                                       const Tensor& tensor) {
    TENON_UNROLL
    for (int b = First; b < End; ++b) {
      TENON_UNROLL
      for (int i = 0; i < N; ++i) {
        double flux = 0;
        TENON_UNROLL
        for (int a = First; a < End; ++a) flux += basis(a, tests[i]) * tensor(a, b);
        TENON_UNROLL
        for (int j = 0; j < N; ++j) sum[i][j] += flux * basis(b, trials[j]);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_points(const Samples& samples,
                                              const KernelView<const double, 3>& basis, int item,
                                              int components, int test, int trial) {
    const int points = static_cast<int>(samples.values.extent(1));
    const int first_row = samples.items.variant(item) * points;
    const int side = components * basis_terms;
    const int corner = (test * side + trial) * basis_terms;
    for (int q = 0; q < points; ++q) {
      const unsigned use = samples.uses(item, q) >> BlockUse::shift(test, trial) &
                           (BlockUse::values | BlockUse::gradients);
      const auto own = basis.subview(first_row + q, Kokkos::ALL, Kokkos::ALL);
      const auto tensor = [&](int a, int b) {
        return samples.values(item, q, corner + a * side + b);
      };
      if (use == BlockUse::gradients) {
        add<1, basis_terms>(own, tensor);
      } else if (use == BlockUse::values) {
        add<0, 1>(own, tensor);
      } else if (use != 0) {
        add<0, basis_terms>(own, tensor);
      }
    }
  }
};

template <int N>
void contract_tiles(const DefaultExec& exec, const Samples& samples,
                    const KernelView<const double, 3>& basis, const DofLayout& dofs,
                    const KernelView<double, 3>& matrices) {
  const int components = dofs.components.count;
  const int step = divide_up(dofs.nodes, N);
  const int across = step * components;
  const Divisor by_across(across);
  const Divisor by_components(components);
  auto shape = TeamShape::of<DefaultExec>(Machine::of(exec), samples.count * across * across, 1);
  if (!runs_on_host<DefaultExec>) shape.rounds = 1;
  launch_for(
      "tenon::form::contract", shape.policy(exec), KOKKOS_LAMBDA(const Team<DefaultExec>& team) {
        Worker<DefaultExec>(team, shape).for_each_item([&](int task, bool active) {
          if (!active) return;
          const int item = task / by_across / by_across;
          const int row = task / by_across - item * across;
          const int column = task - task / by_across * across;
          const int first_test = row / by_components;
          const int first_trial = column / by_components;
          const int test = row - first_test * components;
          const int trial = column - first_trial * components;
          Tile<N> tile(first_test, first_trial, step, dofs.nodes);
          tile.add_points(samples, basis, item, components, test, trial);
          TENON_UNROLL
          for (int k = 0; k < N * N; ++k) {
            const int i = first_test + k / N * step;
            const int j = first_trial + k % N * step;
            if (i < dofs.nodes && j < dofs.nodes)
              matrices(item, dofs.dof(i, test), dofs.dof(j, trial)) = tile.sum[k / N][k % N];
          }
        });
      });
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
  const auto padded = [&](int side) { return divide_up(dofs.nodes, side) * side; };
  const auto launch = padded(5) <= min(padded(4), padded(3)) ? contract_tiles<5>
                      : padded(4) <= padded(3)               ? contract_tiles<4>
                                                             : contract_tiles<3>;
  launch(exec, samples, basis, dofs, matrices);
}

}  // namespace tenon::detail
