// A check of a classic netCDF file, before the library sees it.
#pragma once

#include <string>
#include <string_view>

namespace tenon::detail {

/// netCDF allocates by the counts in a header, however small the file. This throws an Error unless
/// the file holds all that they claim.
void check_classic_header(std::string_view bytes, const std::string& source);

}  // namespace tenon::detail
