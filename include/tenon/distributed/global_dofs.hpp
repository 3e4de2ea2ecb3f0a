// The numbering of dofs across MPI ranks, and the transfer of vectors to and from PETSc.
#pragma once

#include <petscvec.h>

#include <memory>
#include <optional>
#include <tenon/check/detail/data_of.hpp>
#include <tenon/space/dirichlet.hpp>

namespace tenon {
namespace detail {
struct DofMap;
}

/// The number that each of a rank's dofs has in PETSc. All ranks make each call together, but for
/// the sizes and the numbers. Copies share their arrays.
class GlobalDofs {
 public:
  /// A dof belongs to the lowest rank that owns a cell around it, whose row is therefore complete.
  /// A space on a mesh that is not distributed is on PETSC_COMM_SELF.
  explicit GlobalDofs(const Space& space);

  /// For a rank that has only its own elements: PETSc sums what the ranks assemble. `numbers` has
  /// the global number of each local dof, and between them the ranks use all from 0 up. Rank 0 owns
  /// the first `num_owned` rows, and so on; by default they are shared out evenly.
  GlobalDofs(MPI_Comm comm, const std::vector<std::int64_t>& numbers, int block_size = 1,
             std::optional<int> num_owned = std::nullopt);

  /// The dofs that are not fixed, numbered anew.
  GlobalDofs without(const Constraints& constraints) const;

  /// Over all ranks, and the rows of this one.
  std::int64_t size() const;
  int num_owned() const;
  /// By local dof. One that is left out has -1.
  const std::vector<PetscInt>& numbers() const;

  /// Sets `global` to a vector that each rank has assembled, such as a load.
  void assemble(const Vector& local, Vec global) const;
  /// Sets each local dof, a ghost's too, to its value in `global`, or to 0 if it is left out.
  void scatter(Vec global, const Vector& local) const;

 private:
  friend detail::Access;
  std::shared_ptr<const detail::DofMap> data_;
};

}  // namespace tenon
