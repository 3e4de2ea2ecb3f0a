// From a matrix of dofs to a scaled one of nodes.
#include "make_graph.hpp"
#include "small_root.hpp"
#include "steps.hpp"

namespace tenon::detail::multigrid {
namespace {

/// Group k is entry k of each of a node's rows.
struct NodeColumns {
  MatrixRows A;
  KernelView<const int, 2> dofs;
  KernelView<const int> places;
  Divisor by_components;

  TENON_INLINE int groups(Index node) const {
    Index most = 0;
    for (int c = 0; c < dofs.extent(1); ++c) {
      const int row = dofs(node, c);
      if (row >= 0) most = max(most, A.row_map(row + 1) - A.row_map(row));
    }
    return static_cast<int>(most);
  }

  template <class Visit>
  TENON_INLINE void for_each(Index node, int k, const Visit& visit) const {
    for (int c = 0, last = -1; c < dofs.extent(1); ++c) {
      const int row = dofs(node, c);
      if (row < 0 || A.row_map(row) + k >= A.row_map(row + 1)) continue;
      const int column = A.columns(A.row_map(row) + k);
      if (column == last) continue;
      last = column;
      if (places(column) >= 0) visit(places(column) / by_components);
    }
  }
};

bool is_sorted(const DefaultExec& exec, const Matrix& matrix) {
  const MatrixRows A(matrix);
  return total(
             "tenon::multigrid::count_unsorted", exec, matrix.numRows(), KOKKOS_LAMBDA(Index row) {
               int found = 0;
               for (Index k = A.row_map(row) + 1; k < A.row_map(row + 1); ++k)
                 found |= A.columns(k - 1) >= A.columns(k) ? 1 : 0;
               return found;
             }) == 0;
}

// One thread has each row, so entries that a row repeats are summed in their order.
template <int N>
void copy_values(const DefaultExec& exec, Size<N> size, const MatrixRows& A, const NodeDofs& map,
                 double shift, const BlockMatrix<double>& result) {
  const BlockRows<double, N, N> to = result;
  const KernelView dofs = map.dofs;
  const KernelView places = map.places;
  launch_for(
      "tenon::multigrid::copy_values", range(exec, dofs.size()), KOKKOS_LAMBDA(Index own) {
        const Index node = own / size;
        const int i = static_cast<int>(own % size);
        const int length = to.length(node);
        for (int k = 0; k < length; ++k) {
          for (int j = 0; j < size; ++j) to.block(node, k)(i, j) = 0;
        }
        const int row = dofs(node, i);
        if (row < 0) return;
        int k = 0;
        A.for_each(row, [&](int column, double value) {
          const int place = places(column);
          if (place < 0) return;
          const int other = place / size;
          if (to.column(node, k) != other)
            k = k + 1 < length && to.column(node, k + 1) == other ? k + 1
                                                                  : to.place_of(node, other);
          to.block(node, k)(i, place % size) += column == row ? value + shift * value : value;
        });
      });
}

/// `entry(node, i, j)` is a device function.
template <int N, class Entry>
Roots roots_of(const DefaultExec& exec, int nodes, Size<N> size, const Entry& entry) {
  Roots roots{
      allocate<double***>(exec, "tenon::multigrid::roots", nodes, size.any, size.any),
      allocate<double***>(exec, "tenon::multigrid::inverse_roots", nodes, size.any, size.any)};
  const KernelView lower = roots.lower;
  const KernelView inverse = roots.inverse;
  launch_for(
      "tenon::multigrid::diagonal_roots", range(exec, nodes), KOKKOS_LAMBDA(Index node) {
        const SmallRoot<N> root(
            size, [&](int i, int j) { return (entry(node, i, j) + entry(node, j, i)) / 2; });
        for (int i = 0; i < size; ++i) {
          for (int j = 0; j < size; ++j) {
            lower(node, i, j) = root.lower[i][j];
            inverse(node, i, j) = root.inverse[i][j];
          }
        }
      });
  return roots;
}

template <int N>
Roots stored_roots(const DefaultExec& exec, Size<N> size, const BlockMatrix<double>& matrix) {
  const BlockRows<const double, N, N> A = matrix;
  return roots_of(
      exec, matrix.graph.rows(), size, KOKKOS_LAMBDA(Index node, int i, int j) {
        const int k = A.find(node, static_cast<int>(node));
        return k < 0 ? 0 : A.block(node, k)(i, j);
      });
}

template <int N>
void scale_blocks(const DefaultExec& exec, Size<N> size, const BlockMatrix<double>& matrix,
                  const NodeBlocks& roots, const BlockMatrix<float>& narrow) {
  const BlockRows<double, N, N> A = matrix;
  const BlockRows<float, N, N> out = narrow;
  const KernelView<const double> W = KernelView(roots).reshape(roots.size());
  for_each_row(
      "tenon::multigrid::scale_matrix", exec, matrix.graph.rows(), matrix.graph.entries(),
      KOKKOS_LAMBDA(Index node, const RowLanes& lanes) {
        lanes.share(A.length(node), [&](int k) {
          const auto block = A.block(node, k);
          const Index other = A.column(node, k);
          double left_scaled[Size<N>::most][Size<N>::most] = {};
          for (int i = 0; i < size; ++i) {
            for (int m = 0; m <= i; ++m) {
              for (int j = 0; j < size; ++j)
                left_scaled[i][j] += W((node * size + i) * size + m) * block(m, j);
            }
          }
          for (int j = 0; j < size; ++j) {
            for (int i = 0; i < size; ++i) {
              double sum = 0;
              for (int m = 0; m <= j; ++m)
                sum += left_scaled[i][m] * W((other * size + j) * size + m);
              block(i, j) = sum;
              out.block(node, k)(i, j) = static_cast<float>(sum);
            }
          }
        });
      });
}

void number_dofs(const DefaultExec& exec, const DofLayout& layout,
                 const KernelView<const int>& untied, const KernelView<const double>& free,
                 const NodeDofs& map) {
  const KernelView dofs = map.dofs;
  const KernelView places = map.places;
  Kokkos::deep_copy(exec, map.dofs, -1);
  launch_for(
      "tenon::multigrid::number_dofs", range(exec, places.size()), KOKKOS_LAMBDA(Index i) {
        const int dof = untied.empty() ? static_cast<int>(i) : untied(i);
        places(i) = -1;
        if (!free.empty() && free(i) == 0) return;
        places(i) = layout.node(dof) * layout.components.count + layout.component(dof);
        dofs(layout.node(dof), layout.component(dof)) = static_cast<int>(i);
      });
}

}  // namespace

NodeDofs::NodeDofs(const DefaultExec& exec, const DofLayout& layout,
                   const Constraints::Dofs& untied, const Vector& free)
    : dofs(allocate<int**>(exec, "tenon::multigrid::dofs", layout.nodes, layout.components.count)),
      places(allocate<int*>(exec, "tenon::multigrid::places",
                            untied.size() > 0 ? untied.size() : layout.size())) {
  number_dofs(exec, layout, untied, free, *this);
}

Matrix scaled_copy(const DefaultExec& exec, const Matrix& A, const Vector& rows,
                   const Vector& columns) {
  Matrix copy = A;
  copy.values = allocate<double*>(exec, "tenon::multigrid::scaled_copy", A.nnz());
  const MatrixRows from(A);
  const KernelView to = copy.values;
  const KernelView left = rows;
  const KernelView right = columns;
  launch_for(
      "tenon::multigrid::scaled_copy", range(exec, A.numRows()), KOKKOS_LAMBDA(Index row) {
        for (Index k = from.row_map(row); k < from.row_map(row + 1); ++k)
          to(k) = from.values(k) * left(row) * right(from.columns(k));
      });
  return copy;
}

Graph node_graph(const DefaultExec& exec, const Matrix& A, const NodeDofs& dofs) {
  if (dofs.nodes() == A.numRows() && dofs.dofs.size() == dofs.places.size() && is_sorted(exec, A))
    return {A.graph.row_map, A.graph.entries, A.numCols()};
  return make_graph(exec, dofs.nodes(), dofs.nodes(), A.nnz() / dofs.components(),
                    NodeColumns{MatrixRows(A), dofs.dofs, dofs.places, Divisor(dofs.components())});
}

BlockMatrix<double> node_matrix(const DefaultExec& exec, const Matrix& A, const NodeDofs& dofs,
                                const Graph& graph, double shift) {
  BlockMatrix<double> result{graph, dofs.components(), dofs.components()};
  result.allocate_values(exec, "exact_values");
  with_size(result.height,
            [&](auto size) { copy_values(exec, size, MatrixRows(A), dofs, shift, result); });
  return result;
}

Roots diagonal_roots(const System& system, const NodeDofs& map) {
  const KernelView blocks = system.diagonal_blocks();
  const KernelView dofs = map.dofs;
  return roots_of(
      system.exec, map.nodes(), Size<0>{map.components()}, KOKKOS_LAMBDA(Index node, int i, int j) {
        return dofs(node, i) < 0 || dofs(node, j) < 0 ? 0 : blocks(dofs(node, i), j);
      });
}

Roots diagonal_roots(const DefaultExec& exec, const BlockMatrix<double>& A) {
  Roots roots;
  with_size(A.height, [&](auto size) { roots = stored_roots(exec, size, A); });
  return roots;
}

BlockMatrix<float> scale_matrix(const DefaultExec& exec, const BlockMatrix<double>& A,
                                const NodeBlocks& inverse_roots) {
  BlockMatrix<float> narrow{A.graph, A.height, A.width};
  narrow.allocate_values(exec, "values");
  with_size(A.height, [&](auto size) { scale_blocks(exec, size, A, inverse_roots, narrow); });
  return narrow;
}

}  // namespace tenon::detail::multigrid
