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

/// One component at one of the cell's nodes, or 0 if the source lacks it.
template <class Cell>
TENON_INLINE auto gather(const Source& source, const Cell& cells, int node, int c) {
  const auto value = [&](int cell) { return source.value(source.nodes(cell, node), c); };
  return source.has(c) ? in_each(cells, value) : 0;
}

template <class T, class Cell>
TENON_INLINE T gather(const Source& source, const Cell& cells, int node) {
  return from_components<T>([&](int c) { return gather(source, cells, node, c); });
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
    repeat<component_count<T>>([&](int c) { (*this)(node, c) = component(value, c); });
  }

 private:
  KernelView<Real> own_;
};

}  // namespace tenon::detail
