# The targets package and package_source.
set(CPACK_PACKAGE_NAME tenon)
set(CPACK_PACKAGE_VERSION ${tenon_version})
set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME "tenon-${tenon_version}")
set(CPACK_VERBATIM_VARIABLES ON)

# The patterns see whole paths, and the checkout's own may hold anything.
string(REGEX REPLACE "[][+*?.^$()|\\]" "\\\\\\0" root "${PROJECT_SOURCE_DIR}")
string(REGEX REPLACE "[][+*?.^$()|\\]" "\\\\\\0" build "${PROJECT_BINARY_DIR}")
set(CPACK_SOURCE_IGNORE_FILES "^${build}(/|$)" "^${root}/build(-[^/]*)?(/|$)"
    "^${root}/\\.[^/]*/" "^${root}/\\.git$" "/CMakeUserPresets\\.json$" "/__pycache__/"
    "^${root}/spack/.*(\\.spack-env|spack\\.lock)")
include(CPack)
