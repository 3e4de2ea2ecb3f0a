configure_file(../cmake/config.hpp.in "${PROJECT_BINARY_DIR}/include/tenon/config.hpp")

add_library(tenon
  check/config.cpp
  check/origin.cpp
  restriction/build_restriction.cpp
  sparse/build_plan.cpp
  sparse/fill_class.cpp
  sparse/plan_for_graph.cpp
  sparse/split_into_batches.cpp
  element/lagrange_basis.cpp
  element/lattice.cpp
  element/quadrature.cpp
  mesh/boundary.cpp
  mesh/box.cpp
  mesh/cell_faults.cpp
  mesh/locality_order.cpp
  mesh/measure.cpp
  mesh/mesh.cpp
  mesh/numbering.cpp
  mesh/refine.cpp
  space/space.cpp
  form/assembler.cpp
  form/contract.cpp
  solve/conjugate_gradient.cpp
  solve/support.cpp
  io/gmsh.cpp
  io/gmsh_elements.cpp
  io/mesh_builder.cpp
  io/read_mesh.cpp
  io/scanner.cpp)
add_library(Tenon::tenon ALIAS tenon)
target_include_directories(tenon PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
  "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>")
target_compile_features(tenon PUBLIC cxx_std_20)
target_link_libraries(tenon PUBLIC Kokkos::kokkoskernels Kokkos::kokkos)
tenon_warnings(tenon)

if(TENON_BUILD_CLI)
  add_subdirectory(cli)
endif()
