// The coarse matrix Pᵀ A P, as Pᵀ (A P). Each entry is summed in the order of the fine nodes.
#include "make_graph.hpp"
#include "steps.hpp"

namespace tenon::detail::multigrid {
namespace {

/// As the left factor of a product, a row has its places from `begin(row)` up to `end(row)`.
template <int H>
struct LeftMatrix {
  BlockRows<const double, H, H> A;

  TENON_INLINE int begin(Index /*row*/) const { return 0; }
  TENON_INLINE int end(Index row) const { return A.length(row); }
  TENON_INLINE int inner(Index row, int k) const { return A.column(row, k); }
  TENON_INLINE auto block(Index row, int k) const { return A.block(row, k); }
};

/// Pᵀ, on the fine nodes from `first` up to `last`.
template <int H, int W>
struct LeftTranspose {
  BlockRows<const float, H, W> P;
  GraphRows graph;
  KernelView<const int> places;
  int first;
  int last;

  TENON_INLINE int begin(Index row) const { return graph.place_of(row, first); }
  TENON_INLINE int end(Index row) const { return graph.place_of(row, last); }
  TENON_INLINE int inner(Index row, int k) const { return graph.column(row, k); }
  TENON_INLINE auto block(Index row, int k) const {
    const auto own = P.block(inner(row, k), places(graph.offsets(row) + k));
    return [own](int i, int j) { return own(j, i); };
  }
};

template <int H, int K, int W, class Left, class Right, class Sum>
TENON_INLINE void add_block_product(Size<H> height, Size<K> depth, Size<W> width, const Left& left,
                                    const Right& right, const Sum& sum) {
  double own[Size<K>::most][Size<H>::most];
  for (int m = 0; m < depth; ++m) {
    for (int i = 0; i < height; ++i) own[m][i] = left(i, m);
  }
  for (int j = 0; j < width; ++j) {
    double column[Size<H>::most];
    for (int i = 0; i < height; ++i) column[i] = sum(i, j);
    for (int m = 0; m < depth; ++m) {
      const double factor = right(m, j);
      for (int i = 0; i < height; ++i) column[i] += own[m][i] * factor;
    }
    for (int i = 0; i < height; ++i) sum(i, j) = column[i];
  }
}

/// Adds left × right to the rows of `out` from `begin` up to `end`, which have `entries` blocks.
template <class Left, class T, int H, int K, int W>
void add_product(const DefaultExec& exec, const Left& left, const BlockRows<T, K, W>& right,
                 const BlockRows<double, H, W>& out, int begin, int end,
                 [[maybe_unused]] Index entries, [[maybe_unused]] int columns) {
#ifdef TENON_HAS_GPU
  // Each lane has one block of the result, and looks for its column in each row of `right`.
  for_each_row(
      "tenon::multigrid::galerkin", exec, end - begin, 4 * entries,
      KOKKOS_LAMBDA(Index index, const RowLanes& lanes) {
        const Index row = begin + index;
        const int first = left.begin(row);
        const int last = left.end(row);
        lanes.share(first < last ? out.length(row) : 0, [&](int place) {
          const int column = out.column(row, place);
          double sum[Size<H>::most][Size<W>::most] = {};
          for (int k = first; k < last; ++k) {
            const int inner = left.inner(row, k);
            const int found = right.find(inner, column);
            if (found < 0) continue;
            add_block_product(out.height, right.height, out.width, left.block(row, k),
                              right.block(inner, found),
                              [&](int i, int j) -> double& { return sum[i][j]; });
          }
          for (int i = 0; i < out.height; ++i) {
            for (int j = 0; j < out.width; ++j) out.block(row, place)(i, j) += sum[i][j];
          }
        });
      });
#else
  // The marks give each column's place in the row of the result.
  for_rows_with_marks("tenon::multigrid::galerkin", exec, begin, end, columns,
                      [=](Index row, const KernelView<int>& places) {
                        const int first = left.begin(row);
                        const int last = left.end(row);
                        for (int place = 0; first < last && place < out.length(row); ++place)
                          places(out.column(row, place)) = place;
                        for (int k = first; k < last; ++k) {
                          const int inner = left.inner(row, k);
                          const auto factor = left.block(row, k);
                          for (int m = 0, length = right.length(inner); m < length; ++m) {
                            add_block_product(out.height, right.height, out.width, factor,
                                              right.block(inner, m),
                                              out.block(row, places(right.column(inner, m))));
                          }
                        }
                      });
#endif
}

template <int H, int W>
void multiply_three(const DefaultExec& exec, Size<H> height, Size<W> width,
                    const BlockMatrix<double>& A, const Prolongator& P,
                    const BlockMatrix<double>& coarse) {
  // A P is about as large as A, so it is made in batches of rows, and no more than one is kept.
  constexpr Index least_batch = 1 << 20;
  constexpr Index most_batches = 8;
  const Graph& graph = P.half_product;
  const Index batches =
      std::clamp<Index>(graph.entries() * height * width / least_batch, 1, most_batches);
  std::vector<int> rows;
  std::vector<Index> starts;
  Index longest = 0;
  for (Index b = 0; b <= batches; ++b) {
    rows.push_back(static_cast<int>(graph.rows() * b / batches));
    starts.push_back(entry_on_host(exec, graph.offsets, rows[b]));
    if (b > 0) longest = std::max(longest, starts[b] - starts[b - 1]);
  }
  const BlockMatrix<double> batch{
      graph, height, width,
      allocate<double*>(exec, "tenon::multigrid::half_product", longest * height * width)};
  BlockRows<double, H, W> product = batch;
  const BlockRows<const float, H, W> right = P.matrix;
  Kokkos::deep_copy(exec, coarse.values, 0);
  for (Index b = 0; b < batches; ++b) {
    Kokkos::deep_copy(exec, batch.values, 0);
    product.skipped = starts[b];
    add_product(exec, LeftMatrix<H>{A}, right, product, rows[b], rows[b + 1],
                starts[b + 1] - starts[b], graph.num_columns);
    add_product(
        exec,
        LeftTranspose<H, W>{right, P.transpose.graph, P.transpose.places, rows[b], rows[b + 1]},
        product, BlockRows<double, W, W>(coarse), 0, coarse.graph.rows(), coarse.graph.entries(),
        graph.num_columns);
  }
  fence(exec, "tenon::multigrid::release_half_product");
}

}  // namespace

BlockMatrix<double> galerkin_product(const DefaultExec& exec, const BlockMatrix<double>& A,
                                     Prolongator& P) {
  const ProfilingRegion region("tenon::multigrid::galerkin");
  if (P.coarse.offsets.size() == 0) {
    P.half_product = product_graph(exec, A.graph, P.matrix.graph);
    P.coarse = product_graph(exec, P.transpose.graph, P.half_product);
  }
  BlockMatrix<double> coarse{P.coarse, P.matrix.width, P.matrix.width};
  coarse.allocate_values(exec, "exact_values");
  with_shape(P.matrix.height, P.matrix.width,
             [&](auto height, auto width) { multiply_three(exec, height, width, A, P, coarse); });
  return coarse;
}

}  // namespace tenon::detail::multigrid
