// Finds the facets that belong to one element alone, while a file is still being read.
#pragma once

#include <tenon/io/detail/mesh_builder.hpp>

namespace tenon::detail {

class FreeFacets {
 public:
  explicit FreeFacets(MeshBuilder& mesh) : mesh_(mesh) {}

  /// An element that is counted twice, or listed twice, is still one.
  void count(const MeshBuilder::Added& element);

  /// Adds to the mesh those facets of a counted element that no other has.
  std::vector<MeshBuilder::Added> add_those_of(const MeshBuilder::Added& element);

 private:
  struct Use {
    MeshBuilder::Added first;
    bool is_shared = false;
  };

  const std::vector<CellSide>& facets_of(const MeshBuilder::Added& element);
  static SideKey key_of(const MeshBuilder::Added& element, const CellSide& facet);

  MeshBuilder& mesh_;
  std::map<const ElementList*, std::vector<CellSide>> facets_;
  SideMap<Use> uses_;
};

}  // namespace tenon::detail
