# A project that takes only Tenon's core, sets no other option of Tenon's, and has a Kokkos that
# checks bounds. TENON_SOURCE and KOKKOS_SOURCE are as in ../parent.
cmake_minimum_required(VERSION 3.21)
project(CoreAlone LANGUAGES CXX)
enable_testing()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)

if(KOKKOS_SOURCE)
  set(Kokkos_ENABLE_DEBUG_BOUNDS_CHECK ON CACHE BOOL "")
  add_subdirectory("${KOKKOS_SOURCE}/kokkos" kokkos)
  add_subdirectory("${KOKKOS_SOURCE}/kokkos-kernels" kokkos-kernels)
else()
  # The option does no more than define this in Kokkos' headers.
  add_compile_definitions(KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK=)
endif()

set(TENON_CORE_ONLY ON)
add_subdirectory("${TENON_SOURCE}" tenon)
if(TARGET tenon)
  message(FATAL_ERROR "With TENON_CORE_ONLY, Tenon must not build its whole library.")
endif()

add_executable(bad_index bad_index.cpp)
target_link_libraries(bad_index PRIVATE Tenon::core)
# CTest would fail an abort, whatever it printed.
add_test(NAME bad_index COMMAND sh -c "! \"$0\"" "$<TARGET_FILE:bad_index>")
set_tests_properties(bad_index PROPERTIES PASS_REGULAR_EXPRESSION
  "bad_index.cpp:8: out of bounds: index \\(1, 2\\) of view 'element matrix'")
