// The kernels of a cycle. They read floats, and sum in double precision.
#include "steps.hpp"

namespace tenon::detail::multigrid {
namespace {

#ifndef TENON_HAS_GPU

/// One row of A x on a host, where each column of a block is one or two SIMD packs. What they hold
/// beyond the column is never used.
template <int H, int W>
Sums<H> row_product_in_packs(const BlockRows<const float, H, W>& A,
                             const KernelView<const double>& x, Index row) {
  constexpr int lanes = H == 3 ? 4 : 2;
  constexpr int packs = (H + lanes - 1) / lanes;
  using Pack __attribute__((vector_size(lanes * sizeof(double)))) = double;
  Pack sums[packs] = {};
  for (Index k = A.offsets(row), end = A.offsets(row + 1); k < end; ++k) {
    const Index first = Index{A.columns(k)} * W;
    for (int p = 0; p < packs; ++p) {
      Pack own = {};
      for (int j = 0; j < W; ++j) {
        const auto at = [&](int i) {
          return double{A.values((k * W + j) * H + Index{p} * lanes + i)};
        };
        if constexpr (lanes == 4) {
          own += Pack{at(0), at(1), at(2), at(3)} * x(first + j);
        } else {
          own += Pack{at(0), at(1)} * x(first + j);
        }
      }
      sums[p] += own;
    }
  }
  Sums<H> result;
  for (int i = 0; i < H; ++i) result[i] = sums[i / lanes][i % lanes];
  return result;
}

#endif

/// One row of A x.
template <int H, int W>
TENON_INLINE Sums<Size<H>::most> row_product(const BlockRows<const float, H, W>& A,
                                             const KernelView<const double>& x, Index row,
                                             const RowLanes& lanes) {
#ifndef TENON_HAS_GPU
  if constexpr (H > 1) return row_product_in_packs(A, x, row);
#endif
  if constexpr (H == 1) {
    const Index first = A.offsets(row);
    return {{lanes.sum(A.length(row),
                       [&](Index k) { return A.values(first + k) * x(A.columns(first + k)); })}};
  }
  return lanes.sums<Size<H>::most>(A.length(row), [&](int k, Sums<Size<H>::most>& sums) {
    const auto block = A.block(row, k);
    const Index first = Index{A.column(row, k)} * A.width;
    for (int j = 0; j < A.width; ++j) {
      for (int i = 0; i < A.height; ++i) sums[i] += block(i, j) * x(first + j);
    }
  });
}

template <int N>
void relax_rows(const DefaultExec& exec, Size<N> size, const BlockMatrix<float>& matrix,
                const Weights& weights, const KernelView<const double>& r,
                const KernelView<const double>& x, const KernelView<double>& y) {
  const BlockRows<const float, N, N> A = matrix;
  for_each_row(
      "tenon::multigrid::relax", exec, matrix.graph.rows(), matrix.graph.entries(),
      KOKKOS_LAMBDA(Index node, const RowLanes& lanes) {
        const auto product = row_product(A, x, node, lanes);
        lanes.once([&] {
          for (int i = 0; i < size; ++i) {
            const Index dof = node * size + i;
            y(dof) = weights.of_x * x(dof) + (weights.of_y != 0 ? weights.of_y * y(dof) : 0) +
                     weights.of_residual * (r(dof) - product[i]);
          }
        });
      });
}

template <int H, int W>
void prolong_rows(const DefaultExec& exec, Size<H> height, Size<W> /*width*/,
                  const BlockMatrix<float>& matrix, const KernelView<const double>& coarse,
                  const KernelView<double>& fine) {
  const BlockRows<const float, H, W> P = matrix;
  for_each_row(
      "tenon::multigrid::prolong", exec, matrix.graph.rows(), matrix.graph.entries(),
      KOKKOS_LAMBDA(Index node, const RowLanes& lanes) {
        const auto product = row_product(P, coarse, node, lanes);
        lanes.once([&] {
          for (int i = 0; i < height; ++i) fine(node * height + i) += product[i];
        });
      });
}

template <int H, int W>
void restrict_rows(const DefaultExec& exec, Size<H> height, Size<W> width,
                   const Prolongator& prolongator, const KernelView<const double>& fine,
                   const KernelView<double>& coarse) {
  const BlockRows<const float, H, W> P = prolongator.matrix;
  const GraphRows R = prolongator.transpose.graph;
  const KernelView<const int> places = prolongator.transpose.places;
  for_each_row(
      "tenon::multigrid::restrict", exec, prolongator.transpose.graph.rows(), places.size(),
      KOKKOS_LAMBDA(Index group, const RowLanes& lanes) {
        const auto product =
            lanes.sums<Size<W>::most>(R.length(group), [&](int k, Sums<Size<W>::most>& sums) {
              const Index node = R.column(group, k);
              const auto block = P.block(node, places(R.offsets(group) + k));
              for (int i = 0; i < height; ++i) {
                for (int j = 0; j < width; ++j) sums[j] += block(i, j) * fine(node * height + i);
              }
            });
        lanes.once([&] {
          for (int j = 0; j < width; ++j) coarse(group * width + j) = product[j];
        });
      });
}

template <int N>
void scale_nodes(const DefaultExec& exec, Size<N> size, const NodeBlocks& roots,
                 const KernelView<const int, 2>& dofs, const KernelView<const double>& load,
                 const KernelView<double>& scaled, double factor, const KernelView<double>& start) {
  const KernelView<const double> W = KernelView(roots).reshape(roots.size());
  launch_for(
      "tenon::multigrid::scale_load", range(exec, roots.extent(0)), KOKKOS_LAMBDA(Index node) {
        double own[Size<N>::most];
        for (int i = 0; i < size; ++i) {
          const Index dof = dofs.empty() ? node * size + i : dofs(node, i);
          own[i] = dof < 0 ? 0 : load(dof);
          double sum = 0;
          for (int j = 0; j <= i; ++j) sum += W((node * size + i) * size + j) * own[j];
          scaled(node * size + i) = sum;
          start(node * size + i) = factor * sum;
        }
      });
}

template <int N>
void unscale_nodes(const DefaultExec& exec, Size<N> size, const NodeBlocks& roots,
                   const KernelView<const int, 2>& dofs, const KernelView<const double>& scaled,
                   const KernelView<double>& solution) {
  const KernelView<const double> W = KernelView(roots).reshape(roots.size());
  launch_for(
      "tenon::multigrid::unscale_solution", range(exec, roots.extent(0)),
      KOKKOS_LAMBDA(Index node) {
        for (int i = 0; i < size; ++i) {
          double sum = 0;
          for (int j = i; j < size; ++j)
            sum += W((node * size + j) * size + i) * scaled(node * size + j);
          const Index dof = dofs.empty() ? node * size + i : dofs(node, i);
          if (dof >= 0) solution(dof) = sum;
        }
      });
}

}  // namespace

void relax(const DefaultExec& exec, const BlockMatrix<float>& A, const Weights& weights,
           const Vector& r, const Vector& x, const Vector& y) {
  with_size(A.height, [&](auto size) { relax_rows(exec, size, A, weights, r, x, y); });
}

void restrict_to(const DefaultExec& exec, const Prolongator& P, const Vector& fine,
                 const Vector& coarse) {
  with_shape(P.matrix.height, P.matrix.width,
             [&](auto height, auto width) { restrict_rows(exec, height, width, P, fine, coarse); });
}

void add_prolonged(const DefaultExec& exec, const Prolongator& P, const Vector& coarse,
                   const Vector& fine) {
  with_shape(P.matrix.height, P.matrix.width, [&](auto height, auto width) {
    prolong_rows(exec, height, width, P.matrix, coarse, fine);
  });
}

void scale_load(const DefaultExec& exec, const NodeBlocks& inverse_roots, const Array<int**>& dofs,
                const Vector& load, const Vector& scaled, double factor, const Vector& start) {
  with_size(static_cast<int>(inverse_roots.extent(1)), [&](auto size) {
    scale_nodes(exec, size, inverse_roots, dofs, load, scaled, factor, start);
  });
}

void unscale_solution(const DefaultExec& exec, const NodeBlocks& inverse_roots,
                      const Array<int**>& dofs, const Vector& scaled, const Vector& solution) {
  with_size(static_cast<int>(inverse_roots.extent(1)),
            [&](auto size) { unscale_nodes(exec, size, inverse_roots, dofs, scaled, solution); });
}

}  // namespace tenon::detail::multigrid
