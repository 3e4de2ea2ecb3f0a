# Provides what Exodus files are read and written with: Tenon::netcdf.
if(NOT TARGET Tenon::netcdf)
  find_path(TENON_NETCDF_INCLUDE_DIR netcdf_mem.h REQUIRED)
  find_library(TENON_NETCDF_LIBRARY netcdf REQUIRED)
  add_library(Tenon::netcdf UNKNOWN IMPORTED)
  set_target_properties(Tenon::netcdf PROPERTIES
    IMPORTED_LOCATION "${TENON_NETCDF_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${TENON_NETCDF_INCLUDE_DIR}")
endif()
