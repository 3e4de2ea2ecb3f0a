// Encodes which groups each cell and boundary node is in, and the groups' names, for VTU output.
#include "vtu_groups.hpp"

#include <map>

namespace tenon::detail {

CellGroups::CellGroups(const Mesh& mesh) : first(mesh.num_cells()), set(mesh.num_cells()) {
  for (const Group& group : mesh.groups()) {
    // For each set that one of the group's cells is in: that set with the group.
    std::map<int, int> grown;
    std::size_t before = 0;
    for (std::size_t b = 0; b < group.cells.size(); before += mesh.cells()[b++].size()) {
      for (const int member : to_host(DefaultExec(), group.cells[b])) {
        const std::size_t cell = before + member;
        // The file's array of first groups has only positive numbers.
        if (first[cell] == 0 && group.number > 0) {
          first[cell] = group.number;
          continue;
        }
        const auto [next, is_new] =
            grown.try_emplace(set[cell], static_cast<int>(sets.size()) / 2 + 1);
        if (is_new) sets.insert(sets.end(), {group.number, set[cell]});
        set[cell] = next->second;
      }
    }
  }
}

// Names are written byte by byte, as numbers, so that any name is safe.
void list_groups(std::ostream& xml, const std::vector<Group>& groups, const CellGroups& by_cell) {
  if (groups.empty()) return;
  const std::string shape =
      " NumberOfTuples=\"" + std::to_string(groups.size()) + "\" format=\"ascii\">\n";
  xml << "<FieldData>\n<Array type=\"String\" Name=\"group_names\"" << shape;
  for (const Group& group : groups) {
    for (const char byte : group.name) xml << int{static_cast<signed char>(byte)} << ' ';
    xml << "0\n";
  }
  xml << "</Array>\n";
  for (const auto& [name, member] :
       {std::pair("group_numbers", &Group::number), std::pair("group_dims", &Group::dim)}) {
    xml << R"(<DataArray type="Int32" Name=")" << name << '"' << shape;
    for (const Group& group : groups) xml << group.*member << '\n';
    xml << "</DataArray>\n";
  }
  if (!by_cell.sets.empty()) {
    xml << R"(<DataArray type="Int32" Name="group_sets" NumberOfComponents="2" NumberOfTuples=")"
        << by_cell.sets.size() / 2 << "\" format=\"ascii\">\n";
    for (const int entry : by_cell.sets) xml << entry << '\n';
    xml << "</DataArray>\n";
  }
  xml << "</FieldData>\n";
}

std::vector<int> facet_groups(const Space& space) {
  std::vector<int> numbers(space.num_nodes());
  if (space.element().family == Family::discontinuous) return numbers;
  const auto& groups = space.mesh().groups();
  // NOLINTNEXTLINE(modernize-loop-convert): clang 14 cannot compile std::views::reverse.
  for (auto group = groups.rbegin(); group != groups.rend(); ++group) {
    if (group->dim != space.mesh().dim() - 1) continue;
    for (const CellBlock& block : group->elements) {
      for (const int node :
           to_host(DefaultExec(), look_up_nodes(space.topology(), space.numbering(), block))) {
        if (node >= 0) numbers[node] = group->number;
      }
    }
  }
  return numbers;
}

}  // namespace tenon::detail
