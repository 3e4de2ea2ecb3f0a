# Provides what the direct solver stands on: Tenon::superlu and Tenon::metis.
include("${CMAKE_CURRENT_LIST_DIR}/Metis.cmake")

if(NOT TARGET Tenon::superlu)
  find_path(TENON_SUPERLU_INCLUDE_DIR slu_ddefs.h PATH_SUFFIXES superlu REQUIRED)
  find_library(TENON_SUPERLU_LIBRARY superlu REQUIRED)
  # A static SuperLU does not name the BLAS that it needs.
  find_package(BLAS REQUIRED)
  add_library(Tenon::superlu UNKNOWN IMPORTED)
  set_target_properties(Tenon::superlu PROPERTIES
    IMPORTED_LOCATION "${TENON_SUPERLU_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${TENON_SUPERLU_INCLUDE_DIR}"
    INTERFACE_LINK_LIBRARIES "${BLAS_LIBRARIES}")
endif()
