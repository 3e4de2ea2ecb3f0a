// The prolongator of smoothed aggregation. One aggregate's columns are (I − ω A) times the rigid
// motions of its nodes. They are then made orthonormal: they are P R, and R holds the motions of
// the coarse node.
#include "small_root.hpp"
#include "steps.hpp"

namespace tenon::detail::multigrid {
namespace {

/// The columns before they are orthonormal.
template <int H, int W>
struct SmoothedMotions {
  BlockRows<const double, H, H> A;
  BlockRows<float, H, W> P;
  KernelView<const int> of;
  KernelView<const double> modes;
  double omega;

  struct Block {
    double entries[Size<H>::most][Size<W>::most] = {};
  };

  // A neighbour whose aggregate the row does not reach counts as a member of the node's own. The
  // graph stays sparse that way, and the blocks of a row still sum to that of (I − ω A) B.
  KOKKOS_FUNCTION Block operator()(Index node, int group) const {
    const bool is_own = group == of(node);
    Block sum;
    for (int k = 0, end = A.length(node); k < end; ++k) {
      const Index other = A.column(node, k);
      if (of(other) != group && !(is_own && of(other) >= 0 && P.find(node, of(other)) < 0))
        continue;
      const auto block = A.block(node, k);
      for (int i = 0; i < P.height; ++i) {
        for (int c = 0; c < P.height; ++c) {
          const double entry = (other == node && i == c ? 1 : 0) - omega * block(i, c);
          for (int m = 0; m < P.width; ++m)
            sum.entries[i][m] += entry * modes((other * P.height + c) * P.width + m);
        }
      }
    }
    return sum;
  }
};

/// One aggregate's lanes find R from the Gram matrix of its columns, and then write them.
template <int H, int W>
void write_columns(const DefaultExec& exec, const SmoothedMotions<H, W>& smoothed,
                   const Transpose& transpose, const KernelView<double, 3>& R) {
  constexpr int most = Size<W>::most;
  const GraphRows nodes = transpose.graph;
  const KernelView<const int> places = transpose.places;
  for_each_row(
      "tenon::multigrid::smooth_prolongator", exec, R.extent(0), places.size(),
      KOKKOS_LAMBDA(Index group, const RowLanes& lanes) {
        const auto& P = smoothed.P;
        const auto gram =
            lanes.sums<most * most>(nodes.length(group), [&](int k, Sums<most * most>& sums) {
              const auto block = smoothed(nodes.column(group, k), static_cast<int>(group));
              for (int c = 0; c < P.height; ++c) {
                for (int i = 0; i < P.width; ++i) {
                  for (int j = 0; j <= i; ++j)
                    sums[i * most + j] += block.entries[c][i] * block.entries[c][j];
                }
              }
            });
        const SmallRoot<W> root(P.width, [&](int i, int j) { return gram[i * most + j]; });
        lanes.once([&] {
          for (int e = 0; e < P.width * P.width; ++e)
            R(group, e / P.width, e % P.width) = root.lower[e % P.width][e / P.width];
        });
        lanes.share(nodes.length(group), [&](int k) {
          const auto block = smoothed(nodes.column(group, k), static_cast<int>(group));
          const auto out = P.block(nodes.column(group, k), places(nodes.offsets(group) + k));
          for (int i = 0; i < P.height; ++i) {
            for (int j = 0; j < P.width; ++j) {
              double entry = 0;
              for (int m = 0; m <= j; ++m) entry += block.entries[i][m] * root.inverse[j][m];
              out(i, j) = static_cast<float>(entry);
            }
          }
        });
      });
}

template <int H, int W>
void smooth(const DefaultExec& exec, Size<H> /*height*/, Size<W> /*width*/,
            const BlockMatrix<double>& A, double omega, const Array<int*>& of,
            const NodeBlocks& modes, const Prolongator& P, const NodeBlocks& R) {
  write_columns(
      exec, SmoothedMotions<H, W>{A, P.matrix, of, KernelView(modes).reshape(modes.size()), omega},
      P.transpose, R);
}

}  // namespace

void scale_modes(const DefaultExec& exec, const NodeBlocks& lower_array,
                 const NodeBlocks& modes_array) {
  const KernelView lower = lower_array;
  const KernelView modes = modes_array;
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
                              const Array<int*>& aggregates, const NodeBlocks& modes,
                              const Prolongator& P) {
  const ProfilingRegion region("tenon::multigrid::smooth_prolongator");
  auto coarse = allocate<double***>(exec, "tenon::multigrid::modes", P.transpose.graph.rows(),
                                    P.matrix.width, P.matrix.width);
  with_shape(P.matrix.height, P.matrix.width, [&](auto height, auto width) {
    smooth(exec, height, width, A, 4 / (3 * top), aggregates, modes, P, coarse);
  });
  fence(exec, "tenon::multigrid::release_modes");
  return coarse;
}

}  // namespace tenon::detail::multigrid
