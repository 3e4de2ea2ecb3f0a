// Passes a rank's CSR matrix to PETSc in COO form, with the rigid-body modes for multigrid.
#include <tenon/distributed/petsc_matrix.hpp>

#include "dof_map.hpp"

namespace tenon {
namespace detail {
namespace {

/// An entry with a negative row or column is one that PETSc skips.
void hand_over_pattern(const DofMap& map, const Matrix& A, Mat mat) {
  const Words starts = to_host(DefaultExec(), A.graph.row_map);
  std::vector<PetscInt> rows(A.nnz());
  std::vector<PetscInt> columns;
  columns.reserve(A.nnz());
  for (std::size_t row = 0; row < map.numbers.size(); ++row) {
    std::fill(rows.begin() + starts[row], rows.begin() + starts[row + 1],
              map.contributes[row] ? map.numbers[row] : -1);
  }
  for (const int column : to_host(DefaultExec(), A.graph.entries))
    columns.push_back(map.numbers[column]);
  call(MatSetPreallocationCOO(mat, static_cast<PetscCount>(A.nnz()), rows.data(), columns.data()));
}

void hand_over_rigid_modes(const DofMap& map, Mat mat) {
  if (!map.coordinates) return;
  const Handle<Vec> x = map.make_vec();
  set_entries(x.get(), map.to_rows(*map.coordinates, MPI_SUM, 0));
  const auto modes = make_handle<MatNullSpace>(
      [&](MatNullSpace* made) { return MatNullSpaceCreateRigidBody(x.get(), made); });
  call(MatSetNearNullSpace(mat, modes.get()));
}

}  // namespace
}  // namespace detail

PetscMatrix::PetscMatrix(const GlobalDofs& dofs, const Matrix& A) : local_(A) {
  using detail::call;
  const detail::ProfilingRegion region("tenon::PetscMatrix");
  const detail::DofMap& map = *detail::data_of(dofs);
  map.ranks.together([&] {
    detail::check_system("PetscMatrix", static_cast<int>(map.numbers.size()), A, {});
    if (A.nnz() <= std::numeric_limits<PetscInt>::max()) return;
    detail::fail("PetscMatrix: a rank has ", A.nnz(),
                 " entries, which this PETSc cannot count; use more ranks");
  });
  mat_ = detail::make_handle<Mat>([&](Mat* made) { return MatCreate(map.comm, made); });
  const auto size = static_cast<PetscInt>(map.size);
  call(MatSetSizes(mat(), map.num_owned, map.num_owned, size, size));
  call(MatSetBlockSize(mat(), map.block_size));
  call(MatSetType(mat(), MATAIJ));
  call(MatSetFromOptions(mat()));
  detail::hand_over_pattern(map, A, mat());
  detail::hand_over_rigid_modes(map, mat());
  refill();
}

void PetscMatrix::refill() const {
  const detail::ProfilingRegion region("tenon::PetscMatrix::refill");
  if constexpr (detail::runs_on_host<DefaultExec>) {
    detail::fence(DefaultExec(), "tenon::PetscMatrix::refill");
    detail::call(MatSetValuesCOO(mat(), local_.values.data(), INSERT_VALUES));
  } else {
    const std::vector<double> values = detail::to_host(DefaultExec(), local_.values);
    detail::call(MatSetValuesCOO(mat(), values.data(), INSERT_VALUES));
  }
}

}  // namespace tenon
