// Locates each point load, and spreads it over its cell's nodes by their shape functions.
#include <map>
#include <tenon/mesh/detail/locate.hpp>
#include <tenon/space/point_loads.hpp>
#include <tenon/sparse/constraints.hpp>

namespace tenon {
namespace detail {
namespace {

struct DofLoad {
  int dof;
  double value;
};

void add_entries(const Vector& b, const std::map<int, double>& by_dof) {
  std::vector<DofLoad> all;
  all.reserve(by_dof.size());
  for (const auto& [dof, value] : by_dof) all.push_back({dof, value});
  const auto array = to_device<DofLoad*>(DefaultExec(), "tenon::point_loads", all, all.size());
  const KernelView entries = array;
  const KernelView sums = b;
  launch_for(
      "tenon::add_point_loads", range(DefaultExec(), entries.size()),
      KOKKOS_LAMBDA(Index k) { sums(entries(k).dof) += entries(k).value; });
  fence(DefaultExec(), "tenon::add_point_loads");
}

std::vector<Vec3> checked_points(const std::vector<PointLoad>& loads, int components) {
  std::vector<Vec3> points;
  for (const auto& [point, force] : loads) {
    for (int c = 0; c < 3; ++c) {
      if (std::isfinite(force[c]) && (c < components || force[c] == 0)) continue;
      fail("add_point_loads: load ", points.size(), " has ", force[c], " along ", "xyz"[c],
           c < components ? "; it must be finite" : ", where the space has no component");
    }
    points.push_back(point);
  }
  return points;
}

}  // namespace
}  // namespace detail

void add_point_loads(const Vector& b, const Space& space, const std::vector<PointLoad>& loads) {
  using namespace detail;
  check_vectors("add_point_loads", space.num_dofs(), {b});
  if (!space.element().is_nodal())
    fail("add_point_loads: the space must be a Lagrange or a discontinuous one");
  const DofLayout dofs = space.restriction().layout();
  const auto hits =
      locate_all(space.mesh(), space.cells(), checked_points(loads, dofs.components.count));
  std::vector<int> sharers(loads.size());
  for (const auto& in_block : hits) {
    for (const Hit& hit : in_block) ++sharers[hit.point];
  }
  std::map<int, double> by_dof;
  for (std::size_t block = 0; block < hits.size(); ++block) {
    const Array<int**>& table = space.numbering().nodes[block];
    const std::size_t width = table.extent(1);
    for (const auto& [load, cell, place] : hits[block]) {
      const std::vector<int> nodes =
          to_host(DefaultExec(), Array<int*>(table.data() + cell * width, width));
      const auto basis =
          tabulate_lagrange(space.cells()[block].type, space.element().order, {place});
      for (std::size_t n = 0; n < width; ++n) {
        for (int c = 0; c < dofs.components.count; ++c)
          by_dof[dofs.dof(nodes[n], c)] += basis[n] * loads[load].force[c] / sharers[load];
      }
    }
  }
  add_entries(b, by_dof);
}

}  // namespace tenon
