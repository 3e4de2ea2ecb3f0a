# GNUInstallDirs would write to a parent's cache, so a subproject only follows what is set.
foreach(pair BINDIR=bin DATADIR=share INCLUDEDIR=include LIBDIR=lib LIBEXECDIR=libexec)
  string(REPLACE "=" ";" pair ${pair})
  list(POP_FRONT pair name default)
  if(NOT CMAKE_INSTALL_${name})
    set(CMAKE_INSTALL_${name} ${default})
  endif()
endforeach()

# Lets `target`, installed in `folder`, find shared libraries wherever the prefix is moved.
function(tenon_relative_rpath target folder)
  get_filename_component(from "${folder}" ABSOLUTE BASE_DIR "${CMAKE_INSTALL_PREFIX}")
  get_filename_component(to "${CMAKE_INSTALL_LIBDIR}" ABSOLUTE BASE_DIR "${CMAKE_INSTALL_PREFIX}")
  file(RELATIVE_PATH path "${from}" "${to}")
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${path}")
  set_property(TARGET ${target} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()
