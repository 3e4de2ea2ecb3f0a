# A project that finds an installed Tenon, and nothing else.
cmake_minimum_required(VERSION 3.21)
project(Installed LANGUAGES CXX)
enable_testing()
set(examples "${CMAKE_CURRENT_SOURCE_DIR}/../../../examples")

find_package(Tenon 0.1 REQUIRED)
find_package(Tenon REQUIRED OPTIONAL_COMPONENTS petsc)

add_executable(poisson "${examples}/poisson.cpp")
target_link_libraries(poisson PRIVATE Tenon::tenon)
add_test(NAME poisson COMMAND poisson "${examples}/meshes/bracket.msh")

add_executable(line line.cpp)
target_link_libraries(line PRIVATE Tenon::tenon)
add_test(NAME line COMMAND line)

if(Tenon_petsc_FOUND)
  add_executable(own_ranks "${examples}/own_ranks.cpp")
  target_link_libraries(own_ranks PRIVATE Tenon::petsc)
  add_test(NAME own_ranks COMMAND own_ranks)
endif()
