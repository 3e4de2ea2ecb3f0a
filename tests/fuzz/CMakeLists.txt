# A libFuzzer program for each reader, under ASan and UBSan. It needs clang, and no Kokkos.
cmake_minimum_required(VERSION 3.21)
project(TenonFuzz LANGUAGES CXX)

include(../../src/host_sources.cmake)
add_library(readers STATIC ${tenon_host_sources})
target_include_directories(readers PUBLIC ../../include)
target_compile_features(readers PUBLIC cxx_std_20)
target_compile_definitions(readers PUBLIC _GLIBCXX_ASSERTIONS)
target_compile_options(readers PUBLIC
  -O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
target_link_options(readers PUBLIC -fsanitize=fuzzer,address,undefined)
set_target_properties(readers PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 14)
tenon_read_vtu(readers)
include(../../cmake/Exodus.cmake)
tenon_with_exodus(readers)

foreach(reader gmsh abaqus exodus medit mfem legacy_vtk vtu)
  add_executable(fuzz_${reader} fuzz_reader.cpp)
  target_compile_definitions(fuzz_${reader} PRIVATE TENON_PARSE=parse_${reader})
  target_link_libraries(fuzz_${reader} PRIVATE readers)
endforeach()
