// Reduces and broadcasts values between the ranks' local dofs and their owners, by a PetscSF.
#include "dof_map.hpp"

#include <numeric>

namespace tenon::detail {

DofMap::DofMap(MPI_Comm communicator, const Words& global, std::vector<bool> contributing,
               int owned, int block)
    : comm(communicator),
      ranks(ranks_in(comm)),
      block_size(block),
      num_owned(owned),
      size(ranks.sum(std::int64_t{owned})),
      numbers(global.begin(), global.end()),
      contributes(std::move(contributing)) {
  if (size > std::numeric_limits<PetscInt>::max()) {
    fail("GlobalDofs: there are ", size,
         " dofs, which this PETSc cannot count; configure it --with-64-bit-indices");
  }
  const Words counts = ranks.gather(Words{owned});
  Words ends(counts.size());
  std::partial_sum(counts.begin(), counts.end(), ends.begin());
  std::vector<PetscInt> copies;
  // nvcc 13.0 crashes on a std::vector of these.
  const auto rows = std::make_unique<PetscSFNode[]>(numbers.size());
  for (PetscInt dof = 0; dof < std::ssize(numbers); ++dof) {
    if (numbers[dof] < 0) continue;
    const auto rank = std::upper_bound(ends.begin(), ends.end(), numbers[dof]) - ends.begin();
    rows[copies.size()] = {static_cast<int>(rank),
                           static_cast<PetscInt>(numbers[dof] - (ends[rank] - counts[rank]))};
    copies.push_back(dof);
  }
  forest_ = make_handle<PetscSF>([&](PetscSF* forest) { return PetscSFCreate(comm, forest); });
  call(PetscSFSetGraph(forest_.get(), owned, static_cast<PetscInt>(copies.size()), copies.data(),
                       PETSC_COPY_VALUES, rows.get(), PETSC_COPY_VALUES));
}

DofMap::Values DofMap::reduce(const Values& local, MPI_Op operation, double nothing) const {
  Values rows(num_owned, nothing);
  call(PetscSFReduceBegin(forest_.get(), MPI_DOUBLE, local.data(), rows.data(), operation));
  call(PetscSFReduceEnd(forest_.get(), MPI_DOUBLE, local.data(), rows.data(), operation));
  return rows;
}

DofMap::Values DofMap::to_rows(const Values& local, MPI_Op operation, double nothing) const {
  Values contributed(local.size());
  for (std::size_t dof = 0; dof < local.size(); ++dof)
    contributed[dof] = contributes[dof] ? local[dof] : nothing;
  return reduce(contributed, operation, nothing);
}

DofMap::Values DofMap::lowest(const Values& local) const {
  return to_copies(reduce(local, MPI_MIN, HUGE_VAL));
}

DofMap::Values DofMap::to_copies(const Values& rows) const {
  Values local(numbers.size());
  call(PetscSFBcastBegin(forest_.get(), MPI_DOUBLE, rows.data(), local.data(), MPI_REPLACE));
  call(PetscSFBcastEnd(forest_.get(), MPI_DOUBLE, rows.data(), local.data(), MPI_REPLACE));
  return local;
}

DofMap::Values DofMap::fixed_rows(const Constraints& constraints) const {
  ranks.together([&] {
    if (constraints.num_dofs() == std::ssize(numbers)) return;
    fail("GlobalDofs: the constraints are on ", constraints.num_dofs(), " dofs, but this rank has ",
         numbers.size());
  });
  const auto is_fixed = to_host(constraints.exec(), constraints.is_fixed());
  return to_rows({is_fixed.begin(), is_fixed.end()}, MPI_MAX, 0);
}

Handle<Vec> DofMap::make_vec() const {
  Handle<Vec> vec = make_handle<Vec>([&](Vec* made) { return VecCreate(comm, made); });
  call(VecSetSizes(vec.get(), num_owned, static_cast<PetscInt>(size)));
  call(VecSetBlockSize(vec.get(), block_size));
  call(VecSetType(vec.get(), VECSTANDARD));
  return vec;
}

}  // namespace tenon::detail
