function(tenon_benchmark name)
  add_executable(${name}_benchmark ${ARGN})
  target_link_libraries(${name}_benchmark PRIVATE Tenon::tenon)
  tenon_warnings(${name}_benchmark)
endfunction()

tenon_benchmark(assembly
  assembly/atomics.cpp
  assembly/figures.cpp
  assembly/forms.cpp
  assembly/main.cpp
  assembly/newton.cpp
  assembly/plan.cpp)
tenon_benchmark(drop_in
  drop_in/batches.cpp
  drop_in/blocks.cpp
  drop_in/main.cpp
  drop_in/vectors.cpp
  drop_in/worksets.cpp)
# The files instantiate much the same kernels.
set_target_properties(drop_in_benchmark PROPERTIES UNITY_BUILD ON)
tenon_benchmark(solve solve/main.cpp)
set_target_properties(solve_benchmark PROPERTIES UNITY_BUILD ON)
foreach(name reducer view)
  tenon_benchmark(${name} ${name}_benchmark.cpp)
endforeach()

# Each checks every result that it times, so a small run is a test. No time is judged.
if(TENON_BUILD_TESTS)
  foreach(name drop_in reducer view)
    add_test(NAME benchmark.${name} COMMAND ${name}_benchmark tiny)
  endforeach()
  add_test(NAME benchmark.solve
           COMMAND solve_benchmark 1 heat,2,tet:8 steel,1,hex:8,1e3 rubber,2,hex:3 design,1,hex:6)
  add_test(NAME benchmark.assembly
           COMMAND python3 "${PROJECT_SOURCE_DIR}/scripts/benchmark.py" --size tiny
                   --program "$<TARGET_FILE:assembly_benchmark>"
                   --output "${CMAKE_CURRENT_BINARY_DIR}/tiny.json")
endif()

if(TENON_WITH_PETSC)
  target_sources(solve_benchmark PRIVATE solve/peers.cpp)
  target_compile_definitions(solve_benchmark PRIVATE TENON_HAS_PEERS)
  target_link_libraries(solve_benchmark PRIVATE Tenon::petsc)
  tenon_benchmark(distributed distributed_benchmark.cpp)
  target_link_libraries(distributed_benchmark PRIVATE Tenon::petsc)
  if(TENON_BUILD_TESTS)
    set(bracket "${PROJECT_SOURCE_DIR}/examples/meshes/bracket.msh")
    tenon_mpi_test(benchmark.ranks 2 distributed_benchmark solve "${bracket}")
    tenon_mpi_test(benchmark.parts 1 distributed_benchmark parts "${bracket}" 1 100)
  endif()
endif()
