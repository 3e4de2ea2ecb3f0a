// Builds the mesh that an MFEM file describes.
#pragma once

#include <tenon/io/detail/mesh_builder.hpp>

#include "mfem_nodes.hpp"

namespace tenon::detail {

/// The cells or the boundary elements, and the named sets of their attributes.
struct MfemSection {
  std::vector<MfemElement> elements;
  std::vector<std::pair<std::string, std::vector<int>>> sets;
};

/// `source` starts the messages.
MeshData mesh_of_mfem(const MfemSection& cells, const MfemSection& boundary, const MfemNodes& nodes,
                      const std::string& source, std::size_t bytes);

}  // namespace tenon::detail
