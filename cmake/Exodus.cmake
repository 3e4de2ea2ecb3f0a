# Provides what Exodus files are read and written with: Tenon::netcdf.
include("${CMAKE_CURRENT_LIST_DIR}/ImportLibrary.cmake")
tenon_import_library(netcdf netcdf_mem.h)
