# Programs that were written from the manual alone. Each must keep working, exactly as it is.
file(STRINGS SHA256SUMS lines)
foreach(line IN LISTS lines)
  string(REGEX MATCH "^([0-9a-f]+)  (.+)\\.cpp$" line "${line}")
  set(name ${CMAKE_MATCH_2})
  add_executable(released_${name} ${name}.cpp)
  target_link_libraries(released_${name} PRIVATE Tenon::tenon)
  tenon_warnings(released_${name})
  add_test(NAME released.${name} COMMAND released_${name})
endforeach()
add_test(NAME released.unedited COMMAND sha256sum --check --strict SHA256SUMS
         WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
