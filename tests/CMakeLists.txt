find_package(GTest CONFIG REQUIRED)

add_library(test_support STATIC
  support/checked_assembly.cpp
  support/checked_sources.cpp
  support/main.cpp
  support/meshes.cpp
  support/problem.cpp
  support/tool_events.cpp)
target_link_libraries(test_support PUBLIC Tenon::tenon test_basics)
tenon_warnings(test_support)
# A program with a main of its own must be able to leave this one out.
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# For tests that do not start Kokkos themselves.
add_library(test_basics STATIC support/process.cpp)
target_include_directories(test_basics PUBLIC . "${PROJECT_SOURCE_DIR}/include")
target_compile_definitions(test_basics PUBLIC
  TENON_TEST_MESHES="${CMAKE_CURRENT_SOURCE_DIR}/meshes")
target_link_libraries(test_basics PUBLIC GTest::gmock)
tenon_warnings(test_basics)

# One CTest test for each program: starting a GPU for every case would take longer than the cases.
function(tenon_test name support)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE ${support})
  tenon_warnings(${name})
  if(NOT CMAKE_UNITY_BUILD)
    # The files of one program instantiate much the same kernels.
    set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 4)
  endif()
  add_test(NAME ${name} COMMAND ${name})
endfunction()

add_subdirectory(check)
add_subdirectory(released)

tenon_test(core_tests test_support
  parallel/multi_reducer_test.cpp
  parallel/team_shape_test.cpp
  restriction/restriction_test.cpp
  restriction/vectors_test.cpp
  sparse/batched_fill_test.cpp
  sparse/block_csr_test.cpp
  sparse/connectivity_test.cpp
  sparse/entries_test.cpp
  sparse/given_graph_test.cpp
  sparse/linear_constraints_test.cpp
  sparse/numbering_test.cpp
  sparse/plan_test.cpp
  sparse/types_test.cpp
  sparse/worksets_test.cpp)

# An OpenMP team has at most 64 threads, so 65 is a case of its own.
foreach(threads 1 2 3 65)
  add_test(NAME core_tests.${threads}_threads
           COMMAND core_tests "--gtest_filter=TeamSize.*:Repeatability.*:*.FanOf1025:Restriction.*:Vectors.*:Worksets.*:MultiReducer.Acc*")
  set_tests_properties(core_tests.${threads}_threads PROPERTIES
    ENVIRONMENT "OMP_NUM_THREADS=${threads};OMP_PROC_BIND=false;OMP_WAIT_POLICY=passive")
endforeach()

tenon_test(mesh_tests test_support
  algebra/algebra_test.cpp
  element/element_test.cpp
  form/cell_faults_test.cpp
  form/forms_test.cpp
  form/integrands_test.cpp
  form/matrix_free_test.cpp
  form/matrix_kernels_test.cpp
  form/tool_events_test.cpp
  io/abaqus_test.cpp
  io/exodus_test.cpp
  io/formats_test.cpp
  io/gmsh_test.cpp
  io/mesh_files.cpp
  mesh/cell_kinds_test.cpp
  mesh/mesh_test.cpp
  mesh/own_views_test.cpp
  mesh/periodic_test.cpp
  solve/newton_test.cpp
  solve/poisson_test.cpp
  solve/solve_test.cpp
  space/space_test.cpp)
target_compile_definitions(mesh_tests PRIVATE TENON_READS_VTU=$<BOOL:${TENON_READ_VTU}>)

# With just 64 threads, they stand in for a wave of 64 lanes, as on AMD.
add_test(NAME core_tests.64_lanes
         COMMAND core_tests "--gtest_filter=Entries.*:DofTwice.Unit*:Signs.Flip*:Components.*:Blocks.*:Vectors.EachClass*:*.FanOf17")
add_test(NAME mesh_tests.64_lanes COMMAND mesh_tests --gtest_filter=MatrixKernels.AgreeOnOneCube)
set_tests_properties(core_tests.64_lanes mesh_tests.64_lanes PROPERTIES
  ENVIRONMENT "OMP_NUM_THREADS=64;OMP_PROC_BIND=false;OMP_WAIT_POLICY=passive")

tenon_test(field_tests test_support
  form/block_systems_test.cpp
  form/interior_facets_test.cpp
  form/misuse_test.cpp
  form/pointwise_test.cpp
  solve/accuracy_test.cpp
  solve/adjoint_test.cpp
  solve/multigrid_test.cpp
  solve/newton_ends_test.cpp
  solve/solver_test.cpp
  solve/supports_test.cpp
  space/vector_spaces_test.cpp)

add_executable(matrix_digest form/matrix_digest.cpp)
target_link_libraries(matrix_digest PRIVATE test_support)
tenon_warnings(matrix_digest)
tenon_test(same_bits_tests "test_basics;GTest::gtest_main" form/same_bits_test.cpp)
target_compile_definitions(same_bits_tests PRIVATE
  TENON_MATRIX_DIGEST="$<TARGET_FILE:matrix_digest>")

if(TENON_BUILD_CLI)
  find_package(nlohmann_json CONFIG REQUIRED)
  tenon_test(command_tests "test_basics;GTest::gtest_main;nlohmann_json::nlohmann_json"
    cli/command_test.cpp cli/decks_test.cpp cli/right_answers_test.cpp cli/solids_test.cpp)
  target_compile_definitions(command_tests PRIVATE
    TENON_COMMAND="$<TARGET_FILE:tenon_cli>"
    TENON_HAS_MODES=$<BOOL:${TENON_WITH_EIGEN}>
    TENON_BRACKET="${PROJECT_SOURCE_DIR}/examples/meshes/bracket.msh")

  add_executable(write_samples io/write_samples.cpp)
  target_link_libraries(write_samples PRIVATE test_support)
  tenon_warnings(write_samples)
  set(TENON_PYTHON python3 CACHE STRING "A Python that has VTK and SciPy, to read Tenon's files")
  add_test(NAME writers COMMAND "${TENON_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/io/writers_test.py"
                                "$<TARGET_FILE_DIR:tenon_cli>")
  if(TENON_WITH_EXODUS)
    add_test(NAME exodus COMMAND "${TENON_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/io/exodus_test.py"
                                 "$<TARGET_FILE_DIR:tenon_cli>")
  endif()
endif()

if(TENON_WITH_PETSC)
  add_subdirectory(distributed)
endif()

add_test(NAME doc_samples COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}"
                                  -P "${CMAKE_CURRENT_SOURCE_DIR}/doc_samples.cmake")

if(TENON_INSTALL AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(packaging)
endif()
