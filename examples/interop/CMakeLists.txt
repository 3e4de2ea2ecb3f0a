# Tenon inside three other libraries' programs. This is a project of its own, which takes Tenon as a
# user's would. scripts/interop installs what it needs, builds it and runs it.
cmake_minimum_required(VERSION 3.21)
project(TenonInterop LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
enable_testing()

find_package(MPI REQUIRED COMPONENTS CXX)
find_package(Tpetra CONFIG REQUIRED)

# A program has one Kokkos, so Tenon takes Trilinos'. Trilinos 13 does not give it the usual names.
foreach(target Kokkos::kokkos Kokkos::kokkoskernels)
  if(NOT TARGET ${target})
    add_library(${target} INTERFACE IMPORTED)
    target_include_directories(${target} INTERFACE ${KokkosKernels_INCLUDE_DIRS})
    target_link_libraries(${target} INTERFACE ${KokkosKernels_LIBRARIES})
  endif()
endforeach()
set(TENON_CORE_ONLY ON)
add_subdirectory(../.. tenon)

function(interop_program name)
  add_executable(interop_${name} interop_${name}.cpp)
  target_link_libraries(interop_${name} PRIVATE Tenon::core ${ARGN})
  tenon_warnings(interop_${name})
endfunction()

function(test_on_ranks name)
  foreach(ranks IN LISTS ARGN)
    add_test(NAME interop_${name}.${ranks}_ranks
             COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                     $<TARGET_FILE:interop_${name}>)
  endforeach()
endfunction()

interop_program(tpetra ${Tpetra_LIBRARIES} MPI::MPI_CXX)
test_on_ranks(tpetra 1 3)

find_package(Sacado CONFIG REQUIRED)
interop_program(fe_matrix ${Tpetra_LIBRARIES} ${Sacado_LIBRARIES} MPI::MPI_CXX)
test_on_ranks(fe_matrix 1 2)

find_path(HYPRE_INCLUDE_DIR HYPRE.h PATH_SUFFIXES hypre REQUIRED)
find_library(HYPRE_LIBRARY HYPRE REQUIRED)
interop_program(hypre ${HYPRE_LIBRARY} MPI::MPI_CXX)
target_include_directories(interop_hypre SYSTEM PRIVATE ${HYPRE_INCLUDE_DIR})
test_on_ranks(hypre 1 3)

# conda-forge's MFEM has no CMake package, and brings its own MPI, hypre and C++ library.
set(MFEM_DIR "$ENV{MFEM_DIR}" CACHE PATH "The prefix of conda-forge's MFEM")
if(NOT EXISTS "${MFEM_DIR}/include/mfem.hpp")
  message(FATAL_ERROR "MFEM_DIR is '${MFEM_DIR}', which has no include/mfem.hpp.")
endif()
interop_program(mfem mfem HYPRE mpi)
add_test(NAME interop_mfem COMMAND interop_mfem)

# The benchmark's peer needs the same MFEM, and nothing of Tenon.
add_executable(mfem_peer ../../benchmarks/peers/mfem_peer.cpp)
tenon_warnings(mfem_peer)
target_link_libraries(mfem_peer PRIVATE mfem HYPRE mpi)
foreach(target interop_mfem mfem_peer)
  target_include_directories(${target} SYSTEM PRIVATE "${MFEM_DIR}/include")
  target_link_directories(${target} PRIVATE "${MFEM_DIR}/lib")
endforeach()
foreach(case Q2 P2-elasticity)
  add_test(NAME mfem_peer.${case} COMMAND mfem_peer ${case} 3)
endforeach()
