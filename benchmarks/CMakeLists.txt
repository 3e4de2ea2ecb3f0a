add_executable(assembly_benchmark assembly_benchmark.cpp)
target_link_libraries(assembly_benchmark PRIVATE Tenon::tenon)
tenon_warnings(assembly_benchmark)

if(TENON_BUILD_TESTS)
  # It checks every matrix that it times, so a small run is a test. No time is judged.
  add_test(NAME benchmark.assembly COMMAND assembly_benchmark tiny)
endif()
