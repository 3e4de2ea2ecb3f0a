# Provides Tenon::NAME for a C library that has no CMake package, unless that target exists. The
# cache keeps its places as TENON_<NAME>_INCLUDE_DIR and TENON_<NAME>_LIBRARY, in capitals. Further
# arguments go to find_path.
function(tenon_import_library name header)
  if(TARGET Tenon::${name})
    return()
  endif()
  string(TOUPPER "TENON_${name}" prefix)
  find_path(${prefix}_INCLUDE_DIR ${header} ${ARGN} REQUIRED)
  find_library(${prefix}_LIBRARY ${name} REQUIRED)
  add_library(Tenon::${name} UNKNOWN IMPORTED)
  set_target_properties(Tenon::${name} PROPERTIES
    IMPORTED_LOCATION "${${prefix}_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${${prefix}_INCLUDE_DIR}")
endfunction()
