# A project that finds the parent's installed library, and Tenon through it.
cmake_minimum_required(VERSION 3.21)
project(Grandchild LANGUAGES CXX)
enable_testing()

find_package(Parent REQUIRED)
add_executable(cube cube.cpp)
target_link_libraries(cube PRIVATE Parent::volume)
add_test(NAME cube COMMAND cube)

add_executable(line ../installed/line.cpp)
target_link_libraries(line PRIVATE Parent::volume)
add_test(NAME line COMMAND line)
