function(tenon_example_program name)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE Tenon::tenon)
  tenon_warnings(${name})
endfunction()

# An example that checks its own result is also a test. Further arguments go to that run.
function(tenon_example name)
  tenon_example_program(${name})
  if(TENON_BUILD_TESTS)
    add_test(NAME example.${name} COMMAND ${name} ${ARGN})
  endif()
endfunction()

tenon_example(own_elements)
tenon_example(mesh_file "${CMAKE_CURRENT_SOURCE_DIR}/meshes/bracket.msh")
tenon_example(histogram)
tenon_example(checked_kernel)
tenon_example_program(out_of_bounds)
