// Joins opposite sides of a mesh, by its file's links or by matching vertices under a translation.
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/cell_map.hpp>
#include <tenon/mesh/detail/neighbours.hpp>
#include <tenon/mesh/detail/part.hpp>

namespace tenon {
namespace detail {
namespace {

/// One group of facets, on the host.
struct PeriodicSide {
  std::vector<ElementList> facets;
  /// Each vertex, by its distance along a direction that no mesh follows.
  std::vector<std::pair<double, int>> vertices;
  Vec3 low{{HUGE_VAL, HUGE_VAL, HUGE_VAL}};
  double shortest_edge = HUGE_VAL;
  std::int64_t size = 0;

  static double distance_along(const Vec3& x) { return dot(x, Vec3{{0.71, 0.53, 0.4637}}); }

  PeriodicSide(const Mesh& mesh, std::string_view selector, const std::vector<Vec3>& x) {
    const Group group = mesh.group(selector);
    size = group.size();
    if (group.dim != mesh.dim() - 1 || size == 0)
      fail(mesh.source(), ": a periodic side is made of facets, but '", selector, "' has none");
    for (const CellBlock& block : group.elements) {
      const auto nodes = to_host(DefaultExec(), block.nodes);
      facets.push_back({block.type, 1, {}, to_host(DefaultExec(), block.numbers)});
      for (int k = 0; k < std::ssize(nodes); ++k) {
        const int v = k % block.width();
        if (v >= num_vertices(block.type)) continue;
        facets.back().nodes.push_back(nodes[k]);
        vertices.emplace_back(distance_along(x[nodes[k]]), nodes[k]);
        for (int a = 0; a < 3; ++a) low[a] = std::min(low[a], x[nodes[k]][a]);
        if (v > 0) shortest_edge = std::min(shortest_edge, norm(x[nodes[k]] - x[nodes[k - 1]]));
      }
    }
    std::sort(vertices.begin(), vertices.end());
  }

  std::optional<int> vertex_at(const Vec3& place, const std::vector<Vec3>& x) const {
    const double tolerance = 1e-3 * shortest_edge;
    const double along = distance_along(place);
    for (auto near =
             std::lower_bound(vertices.begin(), vertices.end(), std::pair(along - tolerance, 0));
         near != vertices.end() && near->first <= along + tolerance; ++near) {
      if (norm(x[near->second] - place) <= tolerance) return near->second;
    }
    return std::nullopt;
  }
};

/// Throws unless each new seam joins facets.
Mesh with_more_seams(const Mesh& mesh, const std::vector<Seam>& links,
                     const std::vector<Seam>& more) {
  find_neighbours({mesh.cells(), mesh.coordinates()}, more, mesh.source());
  std::vector<Seam> seams = mesh.seams();
  seams.insert(seams.end(), more.begin(), more.end());
  return mesh.with_seams(links, seams);
}

}  // namespace

void require_shifts(const Mesh& mesh, const char* what) {
  const KernelView<const double, 2> x = mesh.coordinates();
  for (const Seam& seam : mesh.seams()) {
    const KernelView ones = seam.facets.nodes;
    const KernelView others = seam.images.nodes;
    const int vertices = num_vertices(seam.facets.type);
    const auto turns = KOKKOS_LAMBDA(Index i) {
      bool found = false;
      for (int v = 1; v < vertices; ++v) {
        const Vec3 edge = position_of(x, ones(i, v)) - position_of(x, ones(i, 0));
        const Vec3 image = position_of(x, others(i, v)) - position_of(x, others(i, 0));
        found = found || norm(edge - image) > 4e-3 * norm(edge);
      }
      return found;
    };
    if (largest("tenon::mesh::seam_turns", DefaultExec(), seam.facets.size(), turns) == 0) continue;
    fail(mesh.source(), ": a periodic link turns the mesh, so ", what,
         " would not match across it; only shifts are supported for them");
  }
}

}  // namespace detail

Mesh make_periodic(const Mesh& mesh) {
  detail::require_whole(mesh, "make the mesh periodic");
  if (mesh.links().empty() && mesh.seams().empty())
    detail::fail(mesh.source(), ": the mesh has no periodic links between facets");
  return detail::with_more_seams(mesh, {}, mesh.links());
}

Mesh make_periodic(const Mesh& mesh, std::string_view one, std::string_view other) {
  detail::require_whole(mesh, "make the mesh periodic");
  const Coordinates& coordinates = mesh.coordinates();
  const auto x = detail::to_host(
      DefaultExec(), detail::Array<const Vec3*>(reinterpret_cast<const Vec3*>(coordinates.data()),
                                                coordinates.extent(0)));
  const detail::PeriodicSide from(mesh, one, x);
  const detail::PeriodicSide to(mesh, other, x);
  const std::string subject =
      detail::concatenate(mesh.source(), ": '", other, "' is not '", one, "' shifted: ");
  if (from.size != to.size)
    detail::fail(subject, "they have ", to.size, " and ", from.size, " facets");
  if (norm(to.low - from.low) == 0) detail::fail(subject, "they lie in one place");
  std::vector<detail::Seam> seams;
  for (const detail::ElementList& facets : from.facets) {
    detail::ElementList images = facets;
    for (int& node : images.nodes) {
      const auto image = to.vertex_at(x[node] + to.low - from.low, x);
      if (!image)
        detail::fail(subject, "no vertex matches ", detail::describe_position(coordinates, node));
      node = *image;
    }
    const auto both = detail::upload({facets, images});
    seams.push_back({both[0], both[1]});
  }
  return detail::with_more_seams(mesh, mesh.links(), seams);
}

}  // namespace tenon
