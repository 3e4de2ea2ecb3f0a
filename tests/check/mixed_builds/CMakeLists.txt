# A file that saw the header of a build with the other TENON_BOUNDS_CHECK must fail to link.
# Kokkos may decide the setting, so the other header is this one with its outcome turned round.
file(READ "${PROJECT_BINARY_DIR}/include/tenon/config.hpp" config)
string(REPLACE "#if TENON_BOUNDS_CHECK" "#if !TENON_BOUNDS_CHECK" config "${config}")
file(CONFIGURE OUTPUT other/tenon/config.hpp CONTENT "${config}" @ONLY)
set(missing "library_built_with(out)?_bounds_check")

add_library(same_setting OBJECT part.cpp)
target_link_libraries(same_setting PRIVATE Tenon::tenon)
add_library(other_setting OBJECT part.cpp)
target_include_directories(other_setting PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/other")
target_compile_definitions(other_setting PRIVATE OTHER_SETTING)
target_link_libraries(other_setting PRIVATE Kokkos::kokkos)

function(tenon_build_failure target message)
  target_link_libraries(${target} PRIVATE Tenon::tenon)
  set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME mixed_builds.${target}
           COMMAND "${CMAKE_COMMAND}" --build "${PROJECT_BINARY_DIR}" --target ${target})
  set_tests_properties(mixed_builds.${target} PROPERTIES
    PASS_REGULAR_EXPRESSION "${message}" RESOURCE_LOCK build_folder)
endfunction()

add_executable(other_last $<TARGET_OBJECTS:same_setting> $<TARGET_OBJECTS:other_setting>)
tenon_build_failure(other_last "undefined [^\n]*${missing}")
add_executable(other_first $<TARGET_OBJECTS:other_setting> $<TARGET_OBJECTS:same_setting>)
tenon_build_failure(other_first "undefined [^\n]*${missing}")

add_executable(defined_for_one_file part.cpp)
target_compile_definitions(defined_for_one_file PRIVATE TENON_BOUNDS_CHECK)
tenon_build_failure(defined_for_one_file "TENON_BOUNDS_CHECK is a CMake option")
