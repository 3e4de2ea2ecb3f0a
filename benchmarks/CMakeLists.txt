foreach(name assembly drop_in reducer view)
  add_executable(${name}_benchmark ${name}_benchmark.cpp)
  target_link_libraries(${name}_benchmark PRIVATE Tenon::tenon)
  tenon_warnings(${name}_benchmark)
  if(TENON_BUILD_TESTS)
    # Each checks every result that it times, so a small run is a test. No time is judged.
    add_test(NAME benchmark.${name} COMMAND ${name}_benchmark tiny)
  endif()
endforeach()
