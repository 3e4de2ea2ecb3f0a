// The prolongator of smoothed aggregation. The rigid motions B of one aggregate's nodes are T R,
// with orthonormal columns in T. The prolongator is (I − ω A) T, and R holds the coarse motions.
#include "knob.hpp"
#include "small_root.hpp"
#include "steps.hpp"

namespace tenon::detail::multigrid {
namespace {

/// Sets R, and the transpose of its inverse, from each aggregate's BᵀB.
template <int W>
void factor_motions(const DefaultExec& exec, Size<W> width, const GraphRows& members,
                    const KernelView<const double, 3>& modes, const KernelView<double, 3>& R,
                    const KernelView<double, 3>& inverses) {
  constexpr int most = Size<W>::most;
  for_each_row(
      "tenon::multigrid::factor_motions", exec, R.extent(0), modes.extent(0),
      KOKKOS_LAMBDA(Index group, const RowLanes& lanes) {
        const auto gram =
            lanes.sums<most * most>(members.length(group), [&](int k, Sums<most * most>& sums) {
              const int node = members.column(group, k);
              for (int c = 0; c < modes.extent(1); ++c) {
                for (int i = 0; i < width; ++i) {
                  for (int j = 0; j <= i; ++j)
                    sums[i * most + j] += modes(node, c, i) * modes(node, c, j);
                }
              }
            });
        lanes.once([&] {
          const SmallRoot<W> root(width, [&](int i, int j) { return gram[i * most + j]; });
          for (int i = 0; i < width; ++i) {
            for (int j = 0; j < width; ++j) {
              R(group, i, j) = root.lower[j][i];
              inverses(group, i, j) = root.inverse[i][j];
            }
          }
        });
      });
}

// A neighbour whose aggregate the row does not reach counts as a member of the node's own. The
// pattern stays sparse that way, and P R is still (I − ω A) B.
template <int H, int W>
void smooth_rows(const DefaultExec& exec, Size<H> height, Size<W> width, double omega,
                 const BlockMatrix<double>& matrix, const KernelView<const int>& of,
                 const KernelView<const double, 3>& modes,
                 const KernelView<const double, 3>& inverses,
                 const BlockMatrix<float>& prolongator) {
  const BlockRows<const double, H, H> A = matrix;
  const BlockRows<float, H, W> P = prolongator;
  for_each_row(
      "tenon::multigrid::smooth_prolongator", exec, of.size(), 4 * prolongator.graph.entries(),
      KOKKOS_LAMBDA(Index node, const RowLanes& lanes) {
        lanes.share(P.length(node), [&](int place) {
          const int group = P.column(node, place);
          const bool is_own = group == of(node);
          double sum[Size<H>::most][Size<W>::most] = {};
          for (int k = 0, end = A.length(node); k < end; ++k) {
            const int other = A.column(node, k);
            if (of(other) != group && !(is_own && of(other) >= 0 && P.find(node, of(other)) < 0))
              continue;
            const auto block = A.block(node, k);
            for (int i = 0; i < height; ++i) {
              for (int c = 0; c < height; ++c) {
                const double entry = (other == node && i == c ? 1 : 0) - omega * block(i, c);
                for (int m = 0; m < width; ++m) sum[i][m] += entry * modes(other, c, m);
              }
            }
          }
          for (int i = 0; i < height; ++i) {
            for (int j = 0; j < width; ++j) {
              double entry = 0;
              for (int m = 0; m <= j; ++m) entry += sum[i][m] * inverses(group, j, m);
              P.block(node, place)(i, j) = static_cast<float>(entry);
            }
          }
        });
      });
}

}  // namespace

void scale_modes(const DefaultExec& exec, const NodeBlocks& lower_array,
                 const NodeBlocks& mode_array) {
  const KernelView lower = lower_array;
  const KernelView modes = mode_array;
  launch_for(
      "tenon::multigrid::scale_modes", range(exec, modes.extent(0)), KOKKOS_LAMBDA(Index node) {
        for (int m = 0; m < modes.extent(2); ++m) {
          for (int i = 0; i < modes.extent(1); ++i) {
            double sum = 0;
            for (int c = i; c < modes.extent(1); ++c) sum += lower(node, c, i) * modes(node, c, m);
            modes(node, i, m) = sum;
          }
        }
      });
}

NodeBlocks smooth_prolongator(const DefaultExec& exec, const BlockMatrix<double>& A, double top,
                              const Aggregates& aggregates, const NodeBlocks& modes,
                              const BlockMatrix<float>& P) {
  const ProfilingRegion region("tenon::multigrid::smooth_prolongator");
  const int count = aggregates.members.rows();
  auto coarse = allocate<double***>(exec, "tenon::multigrid::modes", count, P.width, P.width);
  const auto inverses =
      allocate<double***>(exec, "tenon::multigrid::inverse_modes", count, P.width, P.width);
  with_size(P.width, [&](auto width) {
    factor_motions(exec, width, aggregates.members, modes, coarse, inverses);
  });
  with_shape(P.height, P.width, [&](auto height, auto width) {
    smooth_rows(exec, height, width, knob("OMEGA", 4.0 / 3) / top, A, aggregates.of, modes,
                inverses, P);
  });
  fence(exec, "tenon::multigrid::release_inverses");
  return coarse;
}

}  // namespace tenon::detail::multigrid
