// Stage 1, gather: from a mesh's coordinates and a field's dofs to one cell's values.
//
// All stages but the pointwise one are templates on `Real`. That is a double for one cell, or a
// CPU's SIMD vector for several.
#pragma once

#include <tenon/form/detail/pass.hpp>

namespace tenon::detail {

/// `value(cell)`. The CPU's driver has another, for a pack of cells.
template <class Value>
TENON_INLINE double in_each(int cell, const Value& value) {
  return value(cell);
}

/// The components at the node `node_of(cell)` of the whole mesh. Those that the source lacks are 0.
template <class T, class Cell, class NodeOf>
TENON_INLINE T gather_at(const Source& source, const Cell& cells, const NodeOf& node_of) {
  // A CPU is quicker with wide offsets, and a GPU with narrow ones.
  using Offset = std::conditional_t<runs_on_host<DefaultExec>, Index, int>;
  return from_components<T>([&](int c) {
    const auto value = [&](int cell) {
      return source.values(Offset{node_of(cell)} * source.node_stride +
                           Offset{c} * source.component_stride);
    };
    using Real = decltype(in_each(cells, value));
    return c == 0 || c < source.basis.dofs.components.count ? in_each(cells, value) : Real(0);
  });
}

/// The same at one of the cell's own nodes.
template <class T, class Cell>
TENON_INLINE T gather(const Source& source, const Cell& cells, int node) {
  return gather_at<T>(source, cells, [&](int cell) { return source.nodes(cell, node); });
}

/// A source's part of an item's gathered values. Each nodal value after the first is kept as its
/// difference from that one, so a gradient keeps its digits where the values have a large mean.
template <class T, class Real>
class Gathered {
 public:
  TENON_INLINE Gathered(const KernelView<Real>& all, const Source& source)
      : own_(all.part(source.first, source.size() * component_count<T>)) {}

  TENON_INLINE Real& operator()(int node, int c) const {
    return own_(node * component_count<T> + c);
  }
  TENON_INLINE T operator()(int node) const {
    return from_components<T>([&](int c) { return (*this)(node, c); });
  }

  TENON_INLINE void set(int node, const T& value) const {
    TENON_UNROLL_ALWAYS
    for (int c = 0; c < component_count<T>; ++c) (*this)(node, c) = component(value, c);
  }

 private:
  KernelView<Real> own_;
};

}  // namespace tenon::detail
