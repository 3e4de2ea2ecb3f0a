// The choice between overwriting a matrix or a vector and adding to it.
#pragma once

namespace tenon {

/// What an assembly does with the values that its output already holds.
enum class Update {
  overwrite,  ///< They are never read.
  add,        ///< Each is the first term of its sum.
};

}  // namespace tenon
