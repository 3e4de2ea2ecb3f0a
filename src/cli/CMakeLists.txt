find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(muparser CONFIG REQUIRED)

# The parts that read and write text do not see Kokkos, so no device compiler has to read them.
add_library(tenon_cli_text STATIC
  arguments.cpp expression.cpp foreign_flags.cpp model.cpp progress.cpp report.cpp)
target_include_directories(tenon_cli_text PUBLIC "${PROJECT_SOURCE_DIR}/include")
target_compile_features(tenon_cli_text PUBLIC cxx_std_20)
target_compile_definitions(tenon_cli_text
  PUBLIC TENON_WITH_PETSC=$<BOOL:${TENON_WITH_PETSC}> PRIVATE TENON_VERSION_TEXT="${tenon_version}")
target_link_libraries(tenon_cli_text
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json muparser::muparser)
tenon_warnings(tenon_cli_text)
set_target_properties(tenon_cli_text PROPERTIES UNITY_BUILD ON)
if("HIP" IN_LIST Kokkos_DEVICES OR Kokkos_ENABLE_HIP)
  # hipcc would take them for device code, as which CLI11 does not compile.
  target_compile_options(tenon_cli_text PRIVATE "SHELL:-x c++")
endif()

add_executable(tenon_cli choose_materials.cpp choose_model.cpp commands.cpp elasticity.cpp
  forces.cpp main.cpp problems.cpp solid.cpp solution.cpp supports.cpp)
if(NOT CMAKE_UNITY_BUILD)
  # Reading Kokkos takes longer than most of these files do.
  set_target_properties(tenon_cli PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
endif()
set_target_properties(tenon_cli PROPERTIES OUTPUT_NAME tenon)
target_link_libraries(tenon_cli PRIVATE tenon_cli_text Tenon::tenon)
tenon_warnings(tenon_cli)
if(TENON_WITH_PETSC)
  target_sources(tenon_cli PRIVATE with_petsc.cpp)
  target_link_libraries(tenon_cli PRIVATE Tenon::petsc)
endif()
