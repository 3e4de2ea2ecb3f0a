configure_file(../cmake/config.hpp.in "${PROJECT_BINARY_DIR}/include/tenon/config.hpp")

add_library(tenon
  check/config.cpp
  check/origin.cpp
  parallel/huge_pages.cpp
  restriction/build_restriction.cpp
  sparse/build_plan.cpp
  sparse/constraints.cpp
  sparse/fill_class.cpp
  sparse/plan_for_graph.cpp
  sparse/split_into_batches.cpp
  element/axis_basis.cpp
  element/lagrange_basis.cpp
  element/lattice.cpp
  element/quadrature.cpp
  element/reference_integrals.cpp
  mesh/boundary.cpp
  mesh/box.cpp
  mesh/cell_faults.cpp
  mesh/cell_map.cpp
  mesh/locality_order.cpp
  mesh/locate.cpp
  mesh/measure.cpp
  mesh/mesh.cpp
  mesh/numbering.cpp
  mesh/refine.cpp
  space/dirichlet.cpp
  space/field.cpp
  space/space.cpp
  form/assembler.cpp
  form/contract.cpp
  form/domain.cpp
  form/integrands.cpp
  form/matrix_free/by_axes.cpp
  form/matrix_free/by_points.cpp
  form/matrix_free/matrix_free.cpp
  form/matrix_free/store_term.cpp
  form/matrix_kernels.cpp
  form/packs/contract_packs.cpp
  form/packs/first_order_packs.cpp
  form/packs/pack_matrices.cpp
  form/packs/sample_packs.cpp
  form/packs/to_reference.cpp
  form/point_geometry.cpp
  form/postprocess.cpp
  form/rule.cpp
  form/sample_inputs.cpp
  form/sampler.cpp
  form/waves/on_first_order.cpp
  form/waves/on_hexahedra.cpp
  form/waves/on_simplices.cpp
  solve/krylov.cpp
  solve/newton.cpp
  solve/preconditioners.cpp
  solve/solve.cpp
  solve/support.cpp
  solve/system.cpp
  io/gmsh.cpp
  io/gmsh_elements.cpp
  io/matrix_market.cpp
  io/mesh_builder.cpp
  io/read_mesh.cpp
  io/scanner.cpp
  io/vtk_cells.cpp
  io/vtu.cpp
  io/whole_file.cpp)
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
