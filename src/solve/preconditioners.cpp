// Jacobi, block Jacobi and multicolour symmetric Gauss-Seidel, for the Krylov methods.
#include <tenon/solve/detail/iteration.hpp>
#include <tenon/sparse/detail/matrix_rows.hpp>

namespace tenon::detail {
namespace {

/// Replaces [B | I] by [I | B⁻¹]. Returns false if B is singular.
KOKKOS_INLINE_FUNCTION bool invert(const KernelView<double, 2>& pair) {
  const Index size = pair.extent(0);
  for (Index k = 0; k < size; ++k) {
    Index best = k;
    for (Index i = k + 1; i < size; ++i) best = fabs(pair(i, k)) > fabs(pair(best, k)) ? i : best;
    const double pivot = pair(best, k);
    if (!isfinite(1 / pivot)) return false;
    for (Index j = 0; j < 2 * size; ++j) {
      const double scaled = pair(best, j) / pivot;
      pair(best, j) = pair(k, j);
      pair(k, j) = scaled;
    }
    for (Index i = 0; i < size; ++i) {
      const double factor = i == k ? 0 : pair(i, k);
      for (Index j = 0; j < 2 * size; ++j) pair(i, j) -= factor * pair(k, j);
    }
  }
  return true;
}

/// The entries of a MatrixFree that join two dofs of one node.
struct NodeBlocks {
  KernelView<const double, 2> blocks;
  DofLayout dofs;

  KOKKOS_INLINE_FUNCTION double entry(int row, int column) const {
    return dofs.node(row) == dofs.node(column) ? blocks(row, dofs.component(column)) : 0;
  }
};

/// (dof, component): the inverse of each node's block on its free dofs, and 0 elsewhere.
template <class Entries>
Array<double**> inverse_blocks(const System& system, const Entries& A, const DofLayout& dofs) {
  const int size = dofs.components.count;
  const auto work_array =
      allocate<double***>(system.exec, "tenon::solve::blocks", dofs.nodes, size, 2 * size);
  auto array = allocate<double**>(system.exec, "tenon::solve::inverse_blocks", dofs.size(), size);
  const KernelView work = work_array;
  const KernelView inverse = array;
  const KernelView free = system.free;
  const ErrorRecord record(system.exec);
  const ErrorReporter errors = record.reporter();
  launch_for(
      "tenon::solve::invert_blocks", range(system.exec, dofs.nodes), KOKKOS_LAMBDA(Index node) {
        const auto pair = work.subview(node, Kokkos::ALL, Kokkos::ALL);
        const auto dof = [&](int c) { return dofs.dof(static_cast<int>(node), c); };
        for (int k = 0; k < size * size; ++k) {
          const int i = k / size;
          const int j = k % size;
          pair(i, size + j) = i == j ? free(dof(i)) : 0;
          pair(i, j) = free(dof(i)) * free(dof(j)) != 0 ? A.entry(dof(i), dof(j)) : i == j ? 1 : 0;
        }
        if (!invert(pair)) errors.report(dof(0));
        for (int k = 0; k < size * size; ++k)
          inverse(dof(k / size), k % size) = pair(k / size, size + k % size);
      });
  if (const auto dof = record.take(system.exec)) {
    throw NotConverged(concatenate("solve: the diagonal ", size > 1 ? "block is singular" : "is 0",
                                   " at dof ", *dof,
                                   "; fix the dof, or give it a term that holds it"));
  }
  return array;
}

void apply_blocks(const DefaultExec& exec, const DofLayout& dofs,
                  const KernelView<const double, 2>& inverse, const KernelView<const double>& r,
                  const KernelView<double>& z) {
  launch_for(
      "tenon::solve::jacobi", range(exec, z.size()), KOKKOS_LAMBDA(Index dof) {
        double sum = 0;
        for (int c = 0; c < dofs.components.count; ++c)
          sum += inverse(dof, c) * r(dofs.dof(dofs.node(static_cast<int>(dof)), c));
        z(dof) = sum;
      });
}

/// Gives each row the lowest colour that none of its neighbours has, whichever of the two stores
/// the entry.
std::vector<int> greedy_colours(const System& system) {
  const auto row_map = to_host(system.exec, std::get<Matrix>(system.A).graph.row_map);
  const auto columns = to_host(system.exec, std::get<Matrix>(system.A).graph.entries);
  std::vector<int> colours(system.layout.size());
  std::vector<std::vector<int>> taken(colours.size());
  for (int row = 0; row < std::ssize(colours); ++row) {
    std::vector<int> own = std::move(taken[row]);
    for (auto k = row_map[row]; k < row_map[row + 1]; ++k) {
      if (columns[k] < row) own.push_back(colours[columns[k]]);
    }
    std::sort(own.begin(), own.end());
    for (const int colour : own) colours[row] += colour == colours[row] ? 1 : 0;
    for (auto k = row_map[row]; k < row_map[row + 1]; ++k) {
      if (columns[k] > row) taken[columns[k]].push_back(colours[row]);
    }
  }
  return colours;
}

void relax(const System& system, const KernelView<const int>& rows,
           const KernelView<const double, 2>& inverse, const KernelView<const double>& r,
           const KernelView<double>& z) {
  const MatrixRows A(std::get<Matrix>(system.A));
  launch_for(
      "tenon::solve::gauss_seidel", range(system.exec, rows.size()), KOKKOS_LAMBDA(Index i) {
        double rest = r(rows(i));
        A.for_each(rows(i), [&](int column, double value) { rest -= value * z(column); });
        z(rows(i)) += inverse(rows(i), 0) * rest;
      });
}

Precondition gauss_seidel(const System& system, const Array<double**>& inverse) {
  const std::vector<int> colours = greedy_colours(system);
  std::vector<std::vector<int>> members(*std::max_element(colours.begin(), colours.end()) + 1);
  for (int row = 0; row < std::ssize(colours); ++row) members[colours[row]].push_back(row);
  std::vector<Array<int*>> sweep;
  sweep.reserve(2 * members.size());
  for (const auto& rows : members)
    sweep.push_back(to_device<int*>(system.exec, "tenon::solve::colour", rows, rows.size()));
  for (std::size_t k = members.size() - 1; k-- > 0;) sweep.push_back(sweep[k]);
  return [&system, inverse, sweep](const Vector& r, const Vector& z) {
    Kokkos::deep_copy(system.exec, z, 0);
    for (const auto& rows : sweep) relax(system, rows, inverse, r, z);
  };
}

}  // namespace

Precondition positive_jacobi(const System& system, const Scaling& scaling) {
  const Vector array = system.quotients(system.free, scaling.diagonal);
  const KernelView inverse = array;
  const ErrorRecord record(system.exec);
  const ErrorReporter errors = record.reporter();
  launch_for(
      "tenon::solve::check_diagonal", range(system.exec, inverse.size()), KOKKOS_LAMBDA(Index row) {
        if (!isfinite(inverse(row))) errors.report(row);
      });
  if (const auto dof = record.take(system.exec)) {
    throw NotConverged(concatenate("solve: the diagonal is 0 at dof ", *dof,
                                   "; fix the dof, or give it a term that holds it"));
  }
  return [&system, array](const Vector& r, const Vector& z) { system.scale(array, r, z); };
}

Precondition make_preconditioner(const System& system, Preconditioner kind) {
  const DofLayout dofs =
      kind == Preconditioner::block_jacobi ? system.layout : DofLayout{system.layout.size(), {}};
  const auto* const matrix_free = std::get_if<MatrixFree>(&system.A);
  if (matrix_free != nullptr && kind == Preconditioner::gauss_seidel)
    fail(
        "solve: Gauss-Seidel needs a matrix; a matrix-free operator takes multigrid, Jacobi or "
        "block Jacobi");
  const auto inverse = matrix_free != nullptr
                           ? inverse_blocks(system,
                                            NodeBlocks{system.diagonal_blocks(),
                                                       matrix_free->space().restriction().layout()},
                                            dofs)
                           : inverse_blocks(system, MatrixRows(std::get<Matrix>(system.A)), dofs);
  if (kind == Preconditioner::gauss_seidel) return gauss_seidel(system, inverse);
  return [&system, dofs, inverse](const Vector& r, const Vector& z) {
    apply_blocks(system.exec, dofs, inverse, r, z);
  };
}

}  // namespace tenon::detail
