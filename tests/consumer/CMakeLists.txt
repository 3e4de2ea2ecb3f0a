# A project that takes Tenon by add_subdirectory.
cmake_minimum_required(VERSION 3.21)
project(Consumer LANGUAGES CXX)

add_subdirectory(../.. tenon)
add_executable(consumer ../../examples/own_elements.cpp)
target_link_libraries(consumer PRIVATE Tenon::tenon)

foreach(target tenon_cli core_tests own_elements assembly_benchmark)
  if(TARGET ${target})
    message(FATAL_ERROR "As a subproject, Tenon must not build ${target}.")
  endif()
endforeach()
