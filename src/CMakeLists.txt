include(core.cmake)
if(TENON_CORE_ONLY)
  return()
endif()

include(host_sources.cmake)
set(solver_sources
  solve/accuracy.cpp
  solve/adjoint.cpp
  solve/eigen/eigenpairs.cpp
  solve/shift_free_residual.cpp
  solve/free_motions.cpp
  solve/hinges.cpp
  solve/krylov.cpp
  solve/line_search.cpp
  solve/linear_solver.cpp
  solve/method_choice.cpp
  solve/newton.cpp
  solve/newton_unknowns.cpp
  solve/ordered_sums.cpp
  solve/pieces.cpp
  solve/preconditioners.cpp
  solve/refinement.cpp
  solve/rigid_motions.cpp
  solve/residual_roundoff.cpp
  solve/scaling.cpp
  solve/solve.cpp
  solve/system.cpp
  solve/transpose.cpp)
set(multigrid_sources
  solve/multigrid/aggregation.cpp
  solve/multigrid/coarsest.cpp
  solve/multigrid/galerkin.cpp
  solve/multigrid/graphs.cpp
  solve/multigrid/multigrid.cpp
  solve/multigrid/node_matrix.cpp
  solve/multigrid/order_one.cpp
  solve/multigrid/order_one_elements.cpp
  solve/multigrid/products.cpp
  solve/multigrid/smoothed_prolongator.cpp
  solve/multigrid/top_eigenvalue.cpp)
add_library(tenon
  ${tenon_host_sources}
  sparse/constraints.cpp
  sparse/eliminate.cpp
  sparse/linear_constraints.cpp
  sparse/reduction_plan.cpp
  mesh/boundary.cpp
  mesh/box.cpp
  mesh/cell_faults.cpp
  mesh/cell_map.cpp
  mesh/from_views.cpp
  mesh/locality_order.cpp
  mesh/locate.cpp
  mesh/measure.cpp
  mesh/mesh.cpp
  mesh/nearest_point.cpp
  mesh/neighbours.cpp
  mesh/node_set_spans.cpp
  mesh/node_sets.cpp
  mesh/numbering.cpp
  mesh/overlaps.cpp
  mesh/part.cpp
  mesh/periodic.cpp
  mesh/refine.cpp
  mesh/shared_lattice.cpp
  mesh/space_orders.cpp
  space/derivatives.cpp
  space/dirichlet.cpp
  space/field.cpp
  space/interpolate.cpp
  space/owned_nodes.cpp
  space/point_loads.cpp
  space/space.cpp
  space/spread_force.cpp
  space/vector_dofs.cpp
  form/assembler.cpp
  form/assembler_state.cpp
  form/block_assembler.cpp
  form/domain.cpp
  form/field_set.cpp
  form/functional.cpp
  form/gpu/plan_team.cpp
  form/integrands.cpp
  form/interior_facets.cpp
  form/kernel_choice.cpp
  form/launch.cpp
  form/make_integrals.cpp
  form/matrix_free/by_axes.cpp
  form/matrix_free/by_tables.cpp
  form/matrix_free/matrix_free.cpp
  form/matrix_free/store_term.cpp
  form/pipeline.cpp
  form/postprocess.cpp
  form/rollers.cpp
  form/rule.cpp
  form/slips.cpp
  form/unknowns.cpp
  ${solver_sources}
  ${multigrid_sources}
  io/drawing.cpp
  io/exodus.cpp
  io/matrix_market.cpp
  io/output.cpp
  io/read_mesh.cpp
  io/time_series.cpp
  io/vtu.cpp
  io/vtu_groups.cpp
  io/vtu_writer.cpp)
if(NOT tenon_has_gpu)
  target_sources(tenon PRIVATE
    form/cpu/packs.cpp
    form/cpu/teams_on_host.cpp)
endif()
add_library(Tenon::tenon ALIAS tenon)
target_link_libraries(tenon PUBLIC tenon_core)
tenon_warnings(tenon)
if(NOT CMAKE_UNITY_BUILD)
  # Reading Kokkos takes longer than most of these files do.
  set_target_properties(tenon PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${solver_sources} solve/direct/direct.cpp PROPERTIES UNITY_GROUP solver)
  set_source_files_properties(${multigrid_sources} PROPERTIES UNITY_GROUP multigrid)
  set_source_files_properties(${tenon_host_sources} PROPERTIES UNITY_GROUP host)
  get_target_property(sources tenon SOURCES)
  list(REMOVE_ITEM sources ${tenon_host_sources})
  foreach(folder mesh space sparse form io)
    set(own ${sources})
    list(FILTER own INCLUDE REGEX "^${folder}/[a-z_]+\\.cpp$")
    set_source_files_properties(${own} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
  list(FILTER sources INCLUDE REGEX "^form/matrix_free/")
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP matrix_free)
endif()
if(TENON_WITH_SUPERLU)
  target_sources(tenon PRIVATE
    solve/direct/direct.cpp
    solve/direct/dissect.cpp
    solve/direct/superlu.cpp)
  target_link_libraries(tenon PRIVATE Tenon::superlu Tenon::metis)
  # Their headers define macros with common names.
  set_source_files_properties(solve/direct/dissect.cpp solve/direct/superlu.cpp
                              PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
if(TENON_WITH_EIGEN)
  # It is all headers, so an installed Tenon does not need it.
  find_path(TENON_EIGEN_INCLUDE_DIR Eigen/Eigenvalues PATH_SUFFIXES eigen3 REQUIRED)
  target_sources(tenon PRIVATE solve/eigen/dense_eigenpairs.cpp)
  target_include_directories(tenon SYSTEM PRIVATE "${TENON_EIGEN_INCLUDE_DIR}")
  set_source_files_properties(solve/eigen/dense_eigenpairs.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
if(TENON_READ_VTU)
  tenon_read_vtu(tenon)
endif()
if(TENON_WITH_EXODUS)
  tenon_with_exodus(tenon)
endif()

if(TENON_WITH_PETSC)
  add_subdirectory(distributed)
endif()
if(TENON_BUILD_CLI)
  add_subdirectory(cli)
endif()
