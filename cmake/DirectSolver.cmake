# Provides what the direct solver stands on: Tenon::superlu and Tenon::metis.
include("${CMAKE_CURRENT_LIST_DIR}/ImportLibrary.cmake")
tenon_import_library(metis metis.h)

if(NOT TARGET Tenon::superlu)
  tenon_import_library(superlu slu_ddefs.h PATH_SUFFIXES superlu)
  # A static SuperLU does not name the BLAS that it needs.
  find_package(BLAS REQUIRED)
  set_target_properties(Tenon::superlu PROPERTIES INTERFACE_LINK_LIBRARIES "${BLAS_LIBRARIES}")
endif()
