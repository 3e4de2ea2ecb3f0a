// Each test runs on all ranks at once. None may leave early, so they use EXPECT and never ASSERT.
#pragma once

#include <tenon/petsc.hpp>

#include "support/error_message.hpp"
#include "support/meshes.hpp"

namespace tenon::test {

inline int own_rank() {
  int rank = 0;
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  return rank;
}

inline int num_ranks() {
  int size = 0;
  MPI_Comm_size(PETSC_COMM_WORLD, &size);
  return size;
}

inline Mesh spread(const Mesh& whole) {
  return distribute(PETSC_COMM_WORLD, [&] { return whole; });
}

/// Two vectors that fit a matrix.
struct VecPair {
  Vec x = nullptr;
  Vec y = nullptr;

  explicit VecPair(const PetscMatrix& A) { EXPECT_EQ(MatCreateVecs(A.mat(), &x, &y), 0); }
  VecPair(const VecPair&) = delete;
  VecPair& operator=(const VecPair&) = delete;
  ~VecPair() {
    VecDestroy(&x);
    VecDestroy(&y);
  }
};

/// On all ranks.
inline std::vector<double> dense(const PetscMatrix& A) {
  PetscInt size = 0;
  PetscInt first = 0;
  PetscInt end = 0;
  MatGetSize(A.mat(), &size, nullptr);
  MatGetOwnershipRange(A.mat(), &first, &end);
  std::vector<double> entries(Index{size} * size);
  for (Index k = Index{first} * size; k < Index{end} * size; ++k)
    MatGetValue(A.mat(), static_cast<PetscInt>(k / size), static_cast<PetscInt>(k % size),
                &entries[k]);
  MPI_Allreduce(MPI_IN_PLACE, entries.data(), static_cast<int>(entries.size()), MPI_DOUBLE, MPI_SUM,
                PETSC_COMM_WORLD);
  return entries;
}

}  // namespace tenon::test
