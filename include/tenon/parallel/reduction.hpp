// The operations that a MultiReducer can combine values with.
#pragma once

namespace tenon {

/// How values combine. `min` and `max` pass over a NaN. The last two are for integers.
enum class Reduction { sum, min, max, bit_and, bit_or };

}  // namespace tenon
