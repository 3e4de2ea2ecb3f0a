add_library(tenon_petsc
  distribute.cpp
  dof_map.cpp
  global_dofs.cpp
  messages.cpp
  partition.cpp
  petsc_matrix.cpp
  petsc_solver.cpp
  run_on_ranks.cpp
  slice.cpp
  slice_mesh.cpp)
add_library(Tenon::petsc ALIAS tenon_petsc)
target_link_libraries(tenon_petsc PUBLIC Tenon::tenon PkgConfig::TenonPETSc MPI::MPI_CXX
                                  PRIVATE Tenon::metis)
target_compile_definitions(tenon_petsc PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
# Debian's PETSc loads Trilinos' Kokkos. If a program exported its own, that one would run on it.
target_link_options(tenon_petsc INTERFACE "LINKER:--exclude-libs,ALL")
tenon_warnings(tenon_petsc)
