function(tenon_packaging_test way)
  add_test(NAME packaging.${way}
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/try.sh" ${way} "${PROJECT_BINARY_DIR}"
                   "-G${CMAKE_GENERATOR}" "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}"
                   --no-warn-unused-cli ${ARGN})
  set_tests_properties(packaging.${way} PROPERTIES RESOURCE_LOCK build_folder)
endfunction()

if(TENON_BUILD_CLI AND TENON_BUILD_EXAMPLES)
  tenon_packaging_test(binary_archive)
  set(prefix_name "a prefix")
  if("CUDA" IN_LIST Kokkos_DEVICES)
    set(prefix_name prefix) # Kokkos' nvcc_wrapper splits a path at its spaces.
  endif()
  set_tests_properties(packaging.binary_archive PROPERTIES ENVIRONMENT "PREFIX_NAME=${prefix_name}")
endif()

# This subproject has the direct solver and Exodus if we have, and the next one never has them.
tenon_packaging_test(fetch_content "-DKokkos_DIR=${Kokkos_DIR}"
                     "-DKokkosKernels_DIR=${KokkosKernels_DIR}"
                     -DTENON_WITH_SUPERLU=${TENON_WITH_SUPERLU} -DTENON_WITH_EXODUS=${TENON_WITH_EXODUS})

# scripts/build-kokkos leaves its sources in its prefix.
find_path(TENON_KOKKOS_SOURCE kokkos-kernels/CMakeLists.txt PATHS "${Kokkos_DIR}/../../../src"
          NO_DEFAULT_PATH DOC "A folder with the sources kokkos/ and kokkos-kernels/, for a test")
if(TENON_KOKKOS_SOURCE)
  set(kokkos -DBUILD_SHARED_LIBS=ON "-DKOKKOS_SOURCE=${TENON_KOKKOS_SOURCE}"
             -DKokkos_ENABLE_OPENMP=ON -DKokkosKernels_ADD_DEFAULT_ETI=OFF)
else()
  set(kokkos -DBUILD_SHARED_LIBS=${tenon_can_be_shared} "-DKokkos_DIR=${Kokkos_DIR}"
             "-DKokkosKernels_DIR=${KokkosKernels_DIR}")
endif()
tenon_packaging_test(add_subdirectory ${kokkos})
tenon_packaging_test(core_alone ${kokkos})

# Below C++20 each header that gathers others gives one error.
foreach(header core tenon petsc)
  add_test(NAME packaging.cxx17_${header}
           COMMAND "${CMAKE_CXX_COMPILER}" -std=c++17 -E "-I${PROJECT_SOURCE_DIR}/include"
                   "${CMAKE_CURRENT_BINARY_DIR}/tenon/${header}.hpp.cpp")
  file(CONFIGURE OUTPUT "tenon/${header}.hpp.cpp" CONTENT "#include <tenon/${header}.hpp>\n")
  set_tests_properties(packaging.cxx17_${header} PROPERTIES
    PASS_REGULAR_EXPRESSION "error: [^\n]*Tenon needs C..20" FAIL_REGULAR_EXPRESSION "error:.*error:")
endforeach()

# Kokkos' list of back ends is all that the refusal reads.
foreach(back_end SYCL THREADS)
  add_test(NAME packaging.refuses_${back_end}
           COMMAND "${CMAKE_COMMAND}" "-DKokkos_DEVICES=${back_end};SERIAL"
                   -P "${PROJECT_SOURCE_DIR}/cmake/BackEnds.cmake")
  set_tests_properties(packaging.refuses_${back_end} PROPERTIES
    PASS_REGULAR_EXPRESSION "runs on ${back_end} by default")
endforeach()

# The other projects' sources, for the warnings and the lint.
add_library(packaging_sources OBJECT parent/volume.cpp grandchild/cube.cpp installed/line.cpp
                                     core_alone/bad_index.cpp)
target_link_libraries(packaging_sources PRIVATE Tenon::tenon)
set_target_properties(packaging_sources PROPERTIES UNITY_BUILD OFF)
tenon_warnings(packaging_sources)

# Each public header compiles alone.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/include"
     "${PROJECT_SOURCE_DIR}/include/*.hpp")
list(FILTER headers EXCLUDE REGEX "/detail/")
add_library(headers_alone OBJECT EXCLUDE_FROM_ALL)
if(TENON_WITH_PETSC)
  target_link_libraries(headers_alone PRIVATE Tenon::petsc)
else()
  list(FILTER headers EXCLUDE REGEX "distributed|petsc")
  target_link_libraries(headers_alone PRIVATE Tenon::tenon)
endif()
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT "${header}.cpp" CONTENT "#include <${header}>\n")
  target_sources(headers_alone PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp")
endforeach()
set_target_properties(headers_alone PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
tenon_warnings(headers_alone)
add_test(NAME packaging.headers_alone
         COMMAND "${CMAKE_COMMAND}" --build "${PROJECT_BINARY_DIR}" --target headers_alone)
set_tests_properties(packaging.headers_alone PROPERTIES RESOURCE_LOCK build_folder)
