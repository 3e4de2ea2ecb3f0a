// The conventions of a connectivity table: components, strides, and skipped or negated dofs.
#pragma once

#include <cstdint>
#include <optional>
#include <tenon/restriction/components.hpp>

namespace tenon {

/// What an entry of an element table means if it is negative or too large.
enum class OutOfRange {
  error,   ///< An Error names the element, the position and the value.
  skip,    ///< The element's row or column there is left out.
  negate,  ///< −1−i is i with the opposite sign, as in MFEM. Any other is an error.
};

/// How the entries of an element table give dofs.
struct Numbering {
  Components components = {};
  /// With a stride, each entry is the dof of component 0, and component c is at entry + c × stride,
  /// as in libCEED. The size then counts dofs, and the ordering holds only within an element.
  std::optional<std::int64_t> component_stride = std::nullopt;
  OutOfRange out_of_range = OutOfRange::error;
};

}  // namespace tenon
