// The elements between the nodes of many node sets, at a cost that follows each set's size.
#pragma once

#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/part.hpp>

namespace tenon::detail {

class NodeSetSpans {
 public:
  explicit NodeSetSpans(const Mesh& mesh);

  /// What `spanned_by` gives. It looks only at the elements that touch the set.
  std::vector<CellBlock> of(const Group& node_set) const;

 private:
  /// The blocks of cells, and then those of the boundary's facets.
  std::vector<ElementList> lists_;
  int dim_;
  Incidence incidence_;
  Index used_nodes_ = 0;
};

}  // namespace tenon::detail
