tenon_test(check_tests test_support
  assert_test.cpp
  kernel_view_test.cpp
  message_test.cpp
  view_messages_test.cpp)

add_subdirectory(compile_failures)
add_subdirectory(mixed_builds)

if(TENON_BUILD_CLI AND TENON_BUILD_EXAMPLES AND TENON_BUILD_BENCHMARKS)
  add_library(live_views_tool MODULE live_views_tool.cpp)
  tenon_warnings(live_views_tool)
  add_executable(late_view late_view.cpp)
  target_link_libraries(late_view PRIVATE Kokkos::kokkos)
  tenon_warnings(late_view)
  tenon_test(driver_tests "test_basics;GTest::gtest_main" drivers_test.cpp)
  target_compile_definitions(driver_tests PRIVATE
    TENON_PROGRAMS="$<TARGET_FILE_DIR:tenon_cli>"
    TENON_EXAMPLES="${PROJECT_SOURCE_DIR}/examples"
    TENON_LIVE_VIEWS_TOOL="$<TARGET_FILE:live_views_tool>"
    TENON_OLD_KOKKOS=$<VERSION_LESS:${Kokkos_VERSION},4>)
endif()
