# Tenon::core: all that <tenon/core.hpp> needs.
string(REPLACE "." ";" version_parts "${tenon_version}")
list(POP_FRONT version_parts version_major version_minor version_patch)
string(TOUPPER "${TENON_BOUNDS_CHECK}" bounds_check)
string(COMPARE EQUAL "${bounds_check}" AUTO TENON_CHECKS_FOLLOW_KOKKOS)
configure_file(../cmake/config.hpp.in "${PROJECT_BINARY_DIR}/include/tenon/config.hpp")

set(plan_sources
  check/config.cpp
  check/origin.cpp
  parallel/huge_pages.cpp
  restriction/build_restriction.cpp
  sparse/build_plan.cpp
  sparse/plan_for_graph.cpp)
set(fill_sources
  restriction/vectors.cpp
  sparse/fill_class.cpp
  sparse/fill_vector.cpp
  sparse/split_into_batches.cpp
  sparse/workset_order.cpp)
add_library(tenon_core ${plan_sources} ${fill_sources})
add_library(Tenon::core ALIAS tenon_core)
target_include_directories(tenon_core PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
  "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>")
target_compile_features(tenon_core PUBLIC cxx_std_20)
target_link_libraries(tenon_core PUBLIC Kokkos::kokkoskernels Kokkos::kokkos)
tenon_warnings(tenon_core)

# Most of a file's time goes to Kokkos' own templates, so the files are compiled in two groups.
set_target_properties(tenon_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${plan_sources} PROPERTIES UNITY_GROUP plan)
set_source_files_properties(${fill_sources} PROPERTIES UNITY_GROUP fill)
