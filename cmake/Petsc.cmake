# Provides what Tenon::petsc stands on: MPI::MPI_CXX, PkgConfig::TenonPETSc and Tenon::metis.
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(PkgConfig REQUIRED)
pkg_check_modules(TenonPETSc REQUIRED IMPORTED_TARGET PETSc>=3.18)

if(NOT TARGET Tenon::metis)
  find_path(TENON_METIS_INCLUDE_DIR metis.h REQUIRED)
  find_library(TENON_METIS_LIBRARY metis REQUIRED)
  add_library(Tenon::metis UNKNOWN IMPORTED)
  set_target_properties(Tenon::metis PROPERTIES
    IMPORTED_LOCATION "${TENON_METIS_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${TENON_METIS_INCLUDE_DIR}")
endif()
