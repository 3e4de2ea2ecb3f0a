// The sizes of meshes and of their groups.
#include <map>
#include <tenon/element/detail/quadrature.hpp>
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/cell_map.hpp>
#include <tenon/mesh/detail/part.hpp>
#include <tenon/parallel/multi_reducer.hpp>

namespace tenon {
namespace detail {
namespace {

/// Adds each element's measure to the bin `bin_of(element)`, or to bin 0 if `bin_of` is empty.
void add_measures(const Coordinates& coordinates, const CellBlock& block,
                  const KernelView<const int>& bin_of, const MultiReducer<double>& sums) {
  // The Jacobian of a flat or solid cell is a polynomial of degree below dim × order. That of a
  // curved line or surface is a square root, for which this margin leaves errors near 1e-10.
  constexpr int margin = 8;
  const DefaultExec exec;
  const int dim = dimension(block.type);
  const auto rule = make_quadrature(
      block.type, is_affine(block) ? 0 : dim * block.order + (dim < 3 ? margin : -1));
  const auto basis = tabulate_geometry(block, rule.points);
  const auto weight_array =
      to_device<double*>(exec, "tenon::mesh::weights", rule.weights, rule.weights.size());
  const KernelView weights = weight_array;
  const CellMap map(coordinates, block, basis);
  sums.reduce(
      "tenon::mesh::measure", range(exec, block.size()),
      KOKKOS_LAMBDA(Index cell, const Bins<double>& bins) {
        double own = 0;
        for (int q = 0; q < map.points(); ++q) own += weights(q) * norm(map(cell, q).orientation());
        bins[bin_of.empty() ? 0 : bin_of(cell)] += own;
      });
  fence(exec, "tenon::mesh::measure");
}

double total_measure(const Mesh& mesh, const std::vector<CellBlock>& blocks) {
  const MultiReducer<double> sum(DefaultExec(), "tenon::mesh::measures", 1);
  for (const CellBlock& block : owned_elements(mesh, blocks))
    add_measures(mesh.coordinates(), block, {}, sum);
  return mesh.ranks().sum(entry_on_host(DefaultExec(), sum.values(), 0));
}

/// The lists of several groups, joined so that one launch takes them all.
struct JoinedLists {
  std::vector<std::pair<int, Array<int*>>> by_group;

  void add(int group, int* entries, std::size_t size) {
    by_group.emplace_back(group, Array<int*>(entries, size));
  }

  /// All entries, and the group of each `width` of them.
  std::pair<Array<int*>, Array<int*>> join(std::size_t width) const {
    const DefaultExec exec;
    std::size_t end = 0;
    for (const auto& list : by_group) end += list.second.size();
    const auto entries = allocate<int*>(exec, "tenon::mesh::joined_lists", end);
    const auto groups = allocate<int*>(exec, "tenon::mesh::joined_groups", end / width);
    std::size_t begin = 0;
    for (const auto& [group, list] : by_group) {
      end = begin + list.size();
      Kokkos::deep_copy(exec, Kokkos::subview(entries, std::pair(begin, end)), list);
      Kokkos::deep_copy(exec, Kokkos::subview(groups, std::pair(begin / width, end / width)),
                        group);
      begin = end;
    }
    return {entries, groups};
  }
};

}  // namespace

std::array<Position, 2> bounding_box(const Coordinates& coordinates, const CellBlock& block) {
  const KernelView points = coordinates;
  const auto nodes = KernelView(block.nodes).reshape(block.nodes.size());
  std::array<Position, 2> box{};
  for (int k = 0; k < 3; ++k) {
    using Extremes = Kokkos::MinMax<double>::value_type;
    Extremes extremes;
    launch_reduce(
        "tenon::mesh::bounding_box", range(DefaultExec(), nodes.extent(0)),
        KOKKOS_LAMBDA(Index i, Extremes & partial) {
          partial.min_val = min(partial.min_val, points(nodes(i), k));
          partial.max_val = max(partial.max_val, points(nodes(i), k));
        },
        Kokkos::MinMax<double>(extremes));
    box[0][k] = extremes.min_val;
    box[1][k] = extremes.max_val;
  }
  return box;
}

}  // namespace detail

std::array<Position, 2> Mesh::bounds() const {
  std::array<Position, 2> all{{{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}}};
  for (const CellBlock& block : cells_) {
    const auto [low, high] = detail::bounding_box(coordinates_, block);
    for (int k = 0; k < 3; ++k) {
      all[0][k] = std::min(all[0][k], low[k]);
      all[1][k] = std::max(all[1][k], high[k]);
    }
  }
  return all;
}

bool Mesh::has_constant_z() const {
  return std::all_of(cells_.begin(), cells_.end(), [&](const CellBlock& block) {
    return detail::is_constant_along(detail::bounding_box(coordinates_, block), 2);
  });
}

double measure(const Mesh& mesh) { return detail::total_measure(mesh, mesh.cells()); }

double measure(const Mesh& mesh, const Group& group) {
  return detail::total_measure(mesh, detail::elements_of(mesh, group));
}

std::vector<double> group_measures(const Mesh& mesh) {
  if (mesh.part() != nullptr) {
    std::vector<double> each;
    for (const Group& group : mesh.groups()) each.push_back(measure(mesh, group));
    return each;
  }
  std::vector<detail::JoinedLists> members(mesh.cells().size());
  std::map<std::tuple<CellType, int, std::size_t>, detail::JoinedLists> nodes;
  for (int g = 0; g < std::ssize(mesh.groups()); ++g) {
    const Group& group = mesh.groups()[g];
    for (std::size_t b = 0; b < group.cells.size(); ++b)
      members[b].add(g, group.cells[b].data(), group.cells[b].size());
    for (const CellBlock& block : group.elements) {
      nodes[{block.type, block.order, block.nodes.extent(1)}].add(g, block.nodes.data(),
                                                                  block.nodes.size());
    }
  }
  const MultiReducer<double> sums(DefaultExec(), "tenon::mesh::measures",
                                  std::ssize(mesh.groups()));
  for (std::size_t b = 0; b < members.size(); ++b) {
    const auto [cells, groups] = members[b].join(1);
    detail::add_measures(mesh.coordinates(), detail::select(mesh.cells()[b], cells), groups, sums);
  }
  for (const auto& [kind, lists] : nodes) {
    const auto [type, order, width] = kind;
    const auto [entries, groups] = lists.join(width);
    const CellBlock block{
        type, order, detail::Array<int**>(entries.data(), groups.size(), width), {}};
    detail::add_measures(mesh.coordinates(), block, groups, sums);
  }
  return detail::to_host(DefaultExec(), sums.values());
}

}  // namespace tenon
