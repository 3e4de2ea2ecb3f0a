// A range of elements.
#pragma once

namespace tenon {

/// `count` consecutive elements of one block, from `first` on.
struct Workset {
  int first = 0;
  int count = 0;
  int block = 0;

  bool operator==(const Workset&) const = default;
};

}  // namespace tenon
