// Writes one piece of a VTU file for each rank.
#include <set>
#include <tenon/io/detail/vtk_cells.hpp>
#include <tenon/io/detail/whole_file.hpp>
#include <tenon/io/vtu.hpp>
#include <tenon/mesh/detail/part.hpp>

#include "drawing.hpp"
#include "vtu_groups.hpp"
#include "vtu_writer.hpp"

namespace tenon {
namespace detail {
namespace {

std::vector<int> vtu_nodes(CellType type, int order) {
  std::vector<int> nodes = vtk_nodes(type, order);
  if (type == CellType::pyramid && order == 2) nodes.resize(13);  // VTK has none of 14 nodes.
  return nodes;
}

template <class T>
std::vector<T> only_kept(const std::vector<T>& values, const std::vector<bool>& is_kept) {
  const std::size_t components = values.size() / is_kept.size();
  std::vector<T> kept;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (is_kept[k / components]) kept.push_back(values[k]);
  }
  return kept;
}

void add_values(VtuWriter& file, const std::vector<NamedValues>& all, const std::string& group_name,
                const std::vector<int>& groups, const std::vector<bool>& is_kept) {
  std::set<std::string> names{"", group_name, "group_set"};
  for (const NamedValues& each : all) {
    if (!names.insert(each.name).second)
      fail("write_vtu: the name '", each.name, "' is empty or taken");
    file.array("Float64", each.name, each.components, only_kept(each.values, is_kept));
  }
  file.array("Int32", group_name, 1, only_kept(groups, is_kept));
}

void add_piece(VtuWriter& file, const Space& given, const std::vector<NamedValues>& by_node,
               const std::vector<NamedValues>& by_cell) {
  const Drawing drawing("write_vtu", given, by_node, by_cell);
  const Space& space = drawing.space;
  const DrawnCells cells(space, vtu_nodes);
  const CellGroups groups(space.mesh());
  list_groups(file.xml, space.mesh().groups(), groups);
  file.xml << "<Piece NumberOfPoints=\""
           << std::count(cells.has_node.begin(), cells.has_node.end(), true)
           << "\" NumberOfCells=\"" << cells.types.size() << "\">\n";
  file.tag("PointData");
  add_values(file, drawing.by_node, "facet_group", facet_groups(space), cells.has_node);
  file.tag("/PointData");
  file.tag("CellData");
  add_values(file, by_cell, "group", groups.first, cells.has_cell);
  if (!groups.sets.empty())
    file.array("Int32", "group_set", 1, only_kept(groups.set, cells.has_cell));
  file.tag("/CellData");
  file.tag("Points");
  file.array("Float64", "Points", 3,
             only_kept(to_host(DefaultExec(), space.node_coordinates()), cells.has_node));
  file.tag("/Points");
  file.xml << "<Cells>\n";
  file.array("Int32", "connectivity", 1, cells.connectivity);
  file.array("Int64", "offsets", 1, cells.ends);
  std::vector<std::uint8_t> types(cells.types.size());
  std::transform(cells.types.begin(), cells.types.end(), types.begin(),
                 [&](CellType type) { return vtk_type(type, space.element().order); });
  file.array("UInt8", "types", 1, types);
  file.xml << "</Cells>\n</Piece>\n";
}

}  // namespace
}  // namespace detail

std::filesystem::path write_vtu(const std::filesystem::path& path, const Space& space,
                                const std::vector<NamedValues>& by_node,
                                const std::vector<NamedValues>& by_cell) {
  const detail::ProfilingRegion region("tenon::write_vtu");
  const Ranks ranks = space.mesh().ranks();
  detail::refuse_other_format(path, "VTU");
  detail::VtuWriter file;
  ranks.together([&] { detail::add_piece(file, space, by_node, by_cell); });
  const auto piece = [&](std::ostream& out) { file.write(out); };
  const std::vector<std::filesystem::path> paths = detail::vtu_paths(path, ranks.size);
  if (paths.size() == 1) {
    detail::write_whole_file(path, piece);
    return path;
  }
  const std::filesystem::path& list = paths.front();
  ranks.together([&] {
    if (ranks.rank == 0) detail::require_writable(list);
  });
  detail::write_whole_files(ranks, paths[1 + ranks.rank], piece);
  ranks.together([&] {
    if (ranks.rank != 0) return;
    detail::write_whole_file(list,
                             [&](std::ostream& out) { file.write_list(out, list, ranks.size); });
  });
  return list;
}

}  // namespace tenon
