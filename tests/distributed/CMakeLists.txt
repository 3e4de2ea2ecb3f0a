add_executable(distributed_tests main.cpp parts_test.cpp petsc_test.cpp)
target_link_libraries(distributed_tests PRIVATE test_support Tenon::petsc)
tenon_warnings(distributed_tests)
foreach(ranks 1 2 3 4)
  tenon_mpi_test(distributed_tests.${ranks}_ranks ${ranks} distributed_tests --gtest_brief=1)
endforeach()
set_property(TEST distributed_tests.1_ranks APPEND PROPERTY ENVIRONMENT OMP_NUM_THREADS=2)

if(TENON_BUILD_CLI)
  tenon_test(mpirun_tests "test_basics;GTest::gtest_main;nlohmann_json::nlohmann_json"
    mpirun_test.cpp)
  target_compile_definitions(mpirun_tests PRIVATE
    TENON_COMMAND="$<TARGET_FILE:tenon_cli>"
    TENON_DISTRIBUTED_TESTS="$<TARGET_FILE:distributed_tests>"
    TENON_MPIEXEC="${MPIEXEC_EXECUTABLE}")
  add_test(NAME pvtu COMMAND "${TENON_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/pvtu_test.py"
                             "$<TARGET_FILE:tenon_cli>" "${MPIEXEC_EXECUTABLE}")
  tenon_allow_mpi(mpirun_tests pvtu)
endif()
