// The dofs on both sides of each interior facet, for your own discontinuous Galerkin kernels.
#pragma once

#include <tenon/space/space.hpp>

namespace tenon {

/// The facets between two cells, for your own kernels. Each part has a block for each kind of pair.
struct FaceRestriction {
  /// An element is a facet. It has the inside cell's nodes, and then the outside cell's.
  ElementRestriction<> restriction;
  /// (facet, side): the two cells, as Point::cell() counts them.
  std::vector<Kokkos::View<int**, Kokkos::LayoutRight, DefaultMemory>> cells;
  /// The facets' own nodes in the mesh, as the inside cell has them.
  std::vector<CellBlock> facets;
};

FaceRestriction face_restriction(const Space& space);

}  // namespace tenon
