// The index arithmetic between a dof's number and its node and component.
#pragma once

#include <tenon/compat/kokkos.hpp>
#include <tenon/restriction/components.hpp>

namespace tenon::detail {

/// The dofs of `nodes` nodes: those of a whole mesh, of one element, or of one matrix row.
struct DofLayout {
  int nodes = 0;
  Components components;

  KOKKOS_FORCEINLINE_FUNCTION bool interleaved() const {
    return components.ordering == Ordering::interleaved;
  }
  KOKKOS_FORCEINLINE_FUNCTION int size() const { return nodes * components.count; }
  KOKKOS_FORCEINLINE_FUNCTION int node_stride() const {
    return interleaved() ? components.count : 1;
  }
  KOKKOS_FORCEINLINE_FUNCTION int component_stride() const { return interleaved() ? 1 : nodes; }

  KOKKOS_FORCEINLINE_FUNCTION int dof(int node, int component) const {
    return node * node_stride() + component * component_stride();
  }
  KOKKOS_FORCEINLINE_FUNCTION int node(int dof) const {
    if (components.count == 1) return dof;
    return interleaved() ? dof / components.count : dof % nodes;
  }
  KOKKOS_FORCEINLINE_FUNCTION int component(int dof) const {
    if (components.count == 1) return 0;
    return interleaved() ? dof % components.count : dof / nodes;
  }
};

}  // namespace tenon::detail
