// How many dofs a node has, and whether they are numbered node by node or component by component.
#pragma once

namespace tenon {

/// How the dof of component c at node i is numbered, both globally and within an element.
enum class Ordering {
  interleaved,  ///< i × components + c: x y z x y z ...
  blocked,      ///< c × nodes + i: x x ... y y ... z z ...
};

/// The dofs at each node.
struct Components {
  int count = 1;
  Ordering ordering = Ordering::interleaved;

  bool operator==(const Components&) const = default;
};

}  // namespace tenon
