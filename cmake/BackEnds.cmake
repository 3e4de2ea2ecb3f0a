# Refuses a Kokkos whose default execution space is not Serial, OpenMP, CUDA or HIP. Tenon's kernels
# need the teams and lanes of one of those. It also sets `tenon_has_gpu`.
#
# Kokkos prefers its back ends in the order of this list. An installed one names them in
# Kokkos_DEVICES, and one in a parent project has its options.
cmake_policy(SET CMP0057 NEW) # A test runs this file alone, as a script.
set(tenon_has_gpu OFF)
foreach(back_end CUDA OPENMPTARGET HIP SYCL OPENACC OPENMP THREADS PTHREAD HPX)
  if(NOT back_end IN_LIST Kokkos_DEVICES AND NOT Kokkos_ENABLE_${back_end})
    continue()
  endif()
  if(NOT back_end MATCHES "^(CUDA|HIP|OPENMP)$")
    string(REPLACE PTHREAD THREADS back_end "${back_end}")
    message(FATAL_ERROR "This Kokkos runs on ${back_end} by default, which Tenon does not support. "
                        "Use a Kokkos for Serial, OpenMP, CUDA or HIP.")
  endif()
  if(NOT back_end STREQUAL OPENMP)
    set(tenon_has_gpu ON)
  endif()
  break()
endforeach()
