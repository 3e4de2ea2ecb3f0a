# Installs what was built, with a package for find_package that may be moved. A subproject has these
# rules too, since its parent cannot export a target that links Tenon without them.
include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Tenon")

install(DIRECTORY include/tenon "${PROJECT_BINARY_DIR}/include/tenon" TYPE INCLUDE)
install(FILES LICENSE README.md DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/tenon")

function(tenon_install_library target name)
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name} VERSION ${tenon_version} SOVERSION ${tenon_version})
  tenon_relative_rpath(${target} "${CMAKE_INSTALL_LIBDIR}")
  install(TARGETS ${target} EXPORT ${target}_targets
          INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  install(EXPORT ${target}_targets NAMESPACE Tenon:: DESTINATION "${package_dir}")
endfunction()

tenon_install_library(tenon_core core)
if(NOT TENON_CORE_ONLY)
  tenon_install_library(tenon tenon)
endif()
if(TENON_WITH_PETSC)
  tenon_install_library(tenon_petsc petsc)
endif()
install(FILES cmake/DirectSolver.cmake cmake/Exodus.cmake cmake/ImportLibrary.cmake
              cmake/Petsc.cmake DESTINATION "${package_dir}")
if(TENON_BUILD_CLI)
  tenon_relative_rpath(tenon_cli "${CMAKE_INSTALL_BINDIR}")
  install(TARGETS tenon_cli)
endif()
if(TENON_BUILD_CLI OR TENON_BUILD_EXAMPLES)
  # The manual, and what it links to.
  install(DIRECTORY docs examples DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/tenon"
          PATTERN meshes EXCLUDE)
  install(FILES CHANGELOG.md CONTRIBUTING.md DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/tenon")
  install(FILES spack/README.md DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/tenon/spack")
  install(DIRECTORY examples/meshes DESTINATION "${CMAKE_INSTALL_DATADIR}/tenon")
endif()

get_target_property(tenon_library_type tenon_core TYPE)
configure_package_config_file(cmake/TenonConfig.cmake.in package/TenonConfig.cmake
                              INSTALL_DESTINATION "${package_dir}" NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(package/TenonConfigVersion.cmake VERSION ${tenon_version}
                                 COMPATIBILITY AnyNewerVersion)
install(DIRECTORY "${PROJECT_BINARY_DIR}/package/" DESTINATION "${package_dir}")
