# Provides Kokkos::kokkos and Kokkos::kokkoskernels: a parent project's, or installed ones.
#
# The system's folders are searched only if they are named. Debian's Trilinos puts a Serial-only
# Kokkos there, which would silently take the place of a threaded one.
macro(tenon_find package target)
  if(NOT TARGET ${target})
    find_package(${package} CONFIG NO_CMAKE_SYSTEM_PATH NO_SYSTEM_ENVIRONMENT_PATH
                 NO_CMAKE_PACKAGE_REGISTRY NO_CMAKE_SYSTEM_PACKAGE_REGISTRY)
  endif()
  if(NOT TARGET ${target})
    message(FATAL_ERROR
      "Tenon needs ${target}. Name the prefix of ${package} in CMAKE_PREFIX_PATH, add it to your "
      "project before Tenon, or run scripts/configure, which builds one.")
  endif()
endmacro()

tenon_find(Kokkos Kokkos::kokkos)
tenon_find(KokkosKernels Kokkos::kokkoskernels)
