// A rank's dofs as copies of PETSc's rows, which may be on other ranks.
#pragma once

#include <petscsf.h>

#include <tenon/distributed/global_dofs.hpp>

#include "messages.hpp"
#include "petsc_calls.hpp"

namespace tenon::detail {

struct DofMap {
  using Values = std::vector<double>;

  MPI_Comm comm;
  Ranks ranks;
  int block_size;
  int num_owned;
  std::int64_t size;
  std::vector<PetscInt> numbers;
  /// By local dof: whether what this rank knows of it counts. A ghost's row is incomplete.
  std::vector<bool> contributes;
  /// By local dof, where the dofs are displacements: its coordinate along its own axis.
  std::optional<Values> coordinates;

  /// Throws an Error if PETSc's integers are too short.
  DofMap(MPI_Comm communicator, const Words& global, std::vector<bool> contributing, int owned,
         int block);

  /// By owned row: the sum, the least or the greatest of the copies that speak. A row that has none
  /// gets `nothing`.
  Values to_rows(const Values& local, MPI_Op operation, double nothing) const;
  /// The least of all copies.
  Values lowest(const Values& local) const;
  /// By local dof. One that is left out gets 0.
  Values to_copies(const Values& rows) const;

  /// By owned row: 1 if it is fixed, and else 0.
  Values fixed_rows(const Constraints& constraints) const;
  Handle<Vec> make_vec() const;

 private:
  Values reduce(const Values& local, MPI_Op operation, double nothing) const;

  Handle<PetscSF> forest_;
};

}  // namespace tenon::detail
