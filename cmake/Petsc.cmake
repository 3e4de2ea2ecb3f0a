# Provides what Tenon::petsc stands on: MPI::MPI_CXX, PkgConfig::TenonPETSc and Tenon::metis.
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(PkgConfig REQUIRED)
pkg_check_modules(TenonPETSc REQUIRED IMPORTED_TARGET PETSc>=3.18)
include("${CMAKE_CURRENT_LIST_DIR}/ImportLibrary.cmake")
tenon_import_library(metis metis.h)
