# Provides Tenon::metis.
if(NOT TARGET Tenon::metis)
  find_path(TENON_METIS_INCLUDE_DIR metis.h REQUIRED)
  find_library(TENON_METIS_LIBRARY metis REQUIRED)
  add_library(Tenon::metis UNKNOWN IMPORTED)
  set_target_properties(Tenon::metis PROPERTIES
    IMPORTED_LOCATION "${TENON_METIS_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${TENON_METIS_INCLUDE_DIR}")
endif()
