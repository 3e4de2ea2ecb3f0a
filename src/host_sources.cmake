# The reference elements and the readers, which need no Kokkos. The fuzzers build them too.
set(tenon_host_sources
  element/axis_basis.cpp
  element/dense.cpp
  element/lagrange_basis.cpp
  element/lattice.cpp
  element/quadrature.cpp
  element/sub_cells.cpp
  element/vector_basis.cpp
  element/vector_spaces.cpp
  element/vtk_nodes.cpp
  io/abaqus.cpp
  io/abaqus_commas.cpp
  io/abaqus_deck.cpp
  io/abaqus_elements.cpp
  io/abaqus_includes.cpp
  io/abaqus_model.cpp
  io/abaqus_physics.cpp
  io/exodus/elements.cpp
  io/free_facets.cpp
  io/gmsh.cpp
  io/gmsh_elements.cpp
  io/legacy_vtk.cpp
  io/medit.cpp
  io/mesh_builder.cpp
  io/mfem.cpp
  io/mfem_basis.cpp
  io/mfem_mesh.cpp
  io/mfem_nodes.cpp
  io/output_names.cpp
  io/parse_mesh.cpp
  io/periodic_links.cpp
  io/scanner.cpp
  io/sides.cpp
  io/tag_index.cpp
  io/vtk_cells.cpp
  io/vtk_grid.cpp
  io/whole_file.cpp)
list(TRANSFORM tenon_host_sources PREPEND "${CMAKE_CURRENT_LIST_DIR}/")

function(tenon_add_readers target)
  list(TRANSFORM ARGN PREPEND "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/" OUTPUT_VARIABLE sources)
  target_sources(${target} PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP host)
endfunction()

function(tenon_read_vtu target)
  find_package(pugixml CONFIG REQUIRED)
  find_package(ZLIB REQUIRED)
  tenon_add_readers(${target} io/vtu_arrays.cpp io/vtu_input.cpp)
  target_compile_definitions(${target} PRIVATE TENON_READ_VTU)
  target_link_libraries(${target} PRIVATE pugixml::pugixml ZLIB::ZLIB)
endfunction()

function(tenon_with_exodus target)
  tenon_add_readers(${target} io/exodus/classic_header.cpp io/exodus/input.cpp
                    io/exodus/netcdf_file.cpp io/exodus/output.cpp)
  target_compile_definitions(${target} PRIVATE TENON_READ_EXODUS)
  target_link_libraries(${target} PRIVATE Tenon::netcdf)
endfunction()
