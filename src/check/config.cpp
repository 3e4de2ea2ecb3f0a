// Defines the symbol that stops code from linking to a library built with other bounds checks.
#include <tenon/config.hpp>

namespace tenon::detail {

#if TENON_BOUNDS_CHECK
bool library_built_with_bounds_check() { return true; }
#else
bool library_built_without_bounds_check() { return true; }
#endif

}  // namespace tenon::detail
