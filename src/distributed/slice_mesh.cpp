// Flattens a mesh into tables with global numbers, and builds a rank's local mesh from such tables.
#include "slice_mesh.hpp"

#include <bit>
#include <iomanip>
#include <numeric>
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/topology.hpp>
#include <unordered_map>

namespace tenon::detail {
namespace {

/// Adds a row for each element. `finish(words, element)` writes what follows its nodes.
template <class Finish>
void add_rows(MeshSlice& slice, Table::Role role, int group, const CellBlock& block,
              const Words& node_numbers, const Finish& finish) {
  if (block.size() == 0) return;
  const std::vector<int> nodes = to_host(DefaultExec(), block.nodes);
  const Words numbers = to_host(DefaultExec(), block.numbers);
  Words& words = slice.tables[{role, group, block.type, block.order, block.width()}];
  for (Index e = 0; e < block.size(); ++e) {
    words.push_back(numbers[e]);
    for (int n = 0; n < block.width(); ++n)
      words.push_back(node_numbers[nodes[e * block.width() + n]]);
    finish(words, e);
  }
}

Words node_rows(const Mesh& mesh, const Words& numbers) {
  std::vector<int> ones;
  std::vector<int> others;
  for (const Seam& seam : mesh.seams()) {
    for (const int node : to_host(DefaultExec(), seam.facets.nodes)) ones.push_back(node);
    for (const int node : to_host(DefaultExec(), seam.images.nodes)) others.push_back(node);
  }
  const std::vector<int> joined = lowest_joined(static_cast<int>(numbers.size()), ones, others);
  const std::vector<double> x = to_host(DefaultExec(), mesh.coordinates());
  std::vector<Index> order(numbers.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](Index a, Index b) { return numbers[a] < numbers[b]; });
  Words words;
  for (const Index node : order) {
    words.insert(words.end(), {numbers[node], numbers[joined[node]]});
    for (int k = 0; k < 3; ++k) words.push_back(std::bit_cast<std::int64_t>(x[3 * node + k]));
  }
  return words;
}

/// The elements whose nodes start at `row[first]`.
ElementList list_of(const Table& table, const std::vector<Row>& rows, const SliceIndex& index,
                    int first = 1) {
  ElementList list{table.type, table.order, {}, {}};
  for (const Row row : rows) {
    list.numbers.push_back(row[0]);
    for (const std::int64_t number : row.subspan(first, table.width))
      list.nodes.push_back(index.node(number));
  }
  return list;
}

/// Builds a part, table by table.
class PartBuilder {
 public:
  PartBuilder(MPI_Comm comm, const MeshSlice& slice, const GroupCatalogue& outline)
      : index_(slice),
        data_{outline.source, {}, {}, outline.groups},
        spanned_(data_.groups.size()) {
    part_.comm = comm;
    part_.ranks = ranks_in(comm);
    for (const auto& [table, words] : slice.tables) {
      const std::vector<Row> rows = slice.rows(table);
      if (table.role == Table::nodes) add_nodes(rows);
      if (table.role == Table::cells) add_cells(table, rows);
      if (table.role == Table::members) add_members(data_.groups[table.group], rows);
      if (table.role == Table::elements)
        data_.groups[table.group].elements.push_back(list_of(table, rows, index_));
      if (table.role == Table::spanned)
        spanned_[table.group].push_back(list_of(table, rows, index_));
      if (table.role == Table::seam) add_seam(table, rows);
    }
  }

  Mesh finish(const Messages& lent) {
    for (const auto& [rank, places] : lent) {
      for (const std::int64_t place : places) part_.lent[rank].push_back(cell_at_place_.at(place));
    }
    for (int cell = 0; cell < std::ssize(part_.cells); ++cell) {
      if (part_.owners[cell] != part_.ranks.rank)
        part_.borrowed[part_.owners[cell]].push_back(cell);
    }
    for (auto* const lists : {&part_.lent, &part_.borrowed}) {
      for (auto& list : *lists) {
        std::sort(list.second.begin(), list.second.end(),
                  [&](int a, int b) { return part_.cells[a] < part_.cells[b]; });
      }
    }
    std::vector<int> surrounded;
    std::sort(owned_joints_.begin(), owned_joints_.end());
    for (const Row node : index_.nodes())
      surrounded.push_back(std::binary_search(owned_joints_.begin(), owned_joints_.end(), node[1]));
    const auto on_device = [](const char* label, const std::vector<int>& entries) {
      return to_device<int*>(DefaultExec(), label, entries, entries.size());
    };
    part_.is_surrounded = on_device("tenon::mesh::is_surrounded", surrounded);
    part_.device_owners = on_device("tenon::mesh::owners", part_.owners);

    const Mesh mesh(data_);
    std::vector<Group> groups = mesh.groups();
    for (std::size_t g = 0; g < groups.size(); ++g) groups[g].spanned = upload(spanned_[g]);
    return {mesh.source(),
            mesh.coordinates(),
            mesh.cells(),
            std::move(groups),
            {{}, mesh.links(), std::make_shared<MpiPart>(std::move(part_))}};
  }

 private:
  void add_nodes(const std::vector<Row>& rows) {
    for (const Row row : rows) {
      part_.nodes.push_back(row[0]);
      for (const std::int64_t bits : row.last(3))
        data_.coordinates.push_back(std::bit_cast<double>(bits));
    }
  }

  /// The owned ones come first.
  void add_cells(const Table& table, std::vector<Row> rows) {
    const auto key = [&](Row row) {
      return std::pair(owner_of_cell(row) != part_.ranks.rank, place_of_cell(row));
    };
    std::sort(rows.begin(), rows.end(), [&](Row a, Row b) { return key(a) < key(b); });
    block_starts_.push_back(static_cast<int>(part_.cells.size()));
    for (const Row row : rows) {
      cell_at_place_[place_of_cell(row)] = static_cast<int>(part_.cells.size());
      part_.cells.push_back(place_of_cell(row));
      part_.owners.push_back(owner_of_cell(row));
      if (owner_of_cell(row) != part_.ranks.rank) continue;
      for (const std::int64_t number : row.subspan(1, num_vertices(table.type)))
        owned_joints_.push_back(index_.nodes()[index_.node(number)][1]);
    }
    data_.cells.push_back(list_of(table, rows, index_));
  }

  void add_members(GroupData& group, const std::vector<Row>& rows) const {
    group.cells.resize(block_starts_.size());
    for (const Row row : rows) {
      const int cell = cell_at_place_.at(row[0]);
      const auto start = std::upper_bound(block_starts_.begin(), block_starts_.end(), cell) - 1;
      group.cells[start - block_starts_.begin()].push_back(cell - *start);
    }
    for (std::vector<int>& members : group.cells) std::sort(members.begin(), members.end());
  }

  /// Beyond the last ghosts a seam may lack one side.
  void add_seam(const Table& table, std::vector<Row> rows) {
    const int image = 1 + table.width;
    std::erase_if(rows, [&](Row row) {
      return index_.holders(table, row).empty() || index_.holders(table, row, image).empty();
    });
    if (!rows.empty())
      data_.links.push_back({list_of(table, rows, index_), list_of(table, rows, index_, image)});
  }

  SliceIndex index_;
  MeshData data_;
  std::vector<std::vector<ElementList>> spanned_;
  MpiPart part_;
  std::vector<int> block_starts_;
  std::unordered_map<std::int64_t, int> cell_at_place_;
  /// For each vertex of each owned cell: the lowest node that seams join it to.
  Words owned_joints_;
};

}  // namespace

GroupCatalogue::GroupCatalogue(const Ranks& ranks, const std::optional<Mesh>& own) {
  std::ostringstream text;
  if (own) {
    text << std::quoted(own->source());
    for (const Group& group : own->groups()) {
      text << std::quoted(group.name) << group.number << ' ' << group.dim << ' '
           << group.is_node_set << ' ' << group.defers_to_facets;
    }
  }
  for (const std::string& theirs : ranks.all_gather(text.str())) {
    if (theirs.empty()) continue;
    std::istringstream in(theirs);
    in >> std::quoted(source);
    const bool is_first = groups.empty();
    for (GroupData group; in >> std::quoted(group.name) >> group.number >> group.dim >>
                          group.is_node_set >> group.defers_to_facets;) {
      if (is_first || find(group.name, group.number, group.dim) == std::ssize(groups))
        groups.push_back(group);
    }
  }
}

int GroupCatalogue::find(const std::string& name, int number, int dim) const {
  const auto is_same = [&](const GroupData& group) {
    return group.number == number && group.dim == dim && group.name == name;
  };
  return static_cast<int>(std::find_if(groups.begin(), groups.end(), is_same) - groups.begin());
}

MeshSlice slice_of(const Mesh& mesh, const GroupCatalogue& outline, const Words& node_numbers,
                   std::int64_t first_cell, const std::vector<int>& owners) {
  MeshSlice slice;
  slice.tables[{}] = node_rows(mesh, node_numbers);
  std::vector<Index> starts{0};
  for (const CellBlock& block : mesh.cells()) {
    add_rows(slice, Table::cells, 0, block, node_numbers, [&](Words& words, Index e) {
      words.insert(words.end(), {first_cell + starts.back() + e, owners[starts.back() + e]});
    });
    starts.push_back(starts.back() + block.size());
  }
  const auto nothing = [](Words& /*words*/, Index /*e*/) {};
  for (const Group& group : mesh.groups()) {
    const int g = outline.find(group.name, group.number, group.dim);
    for (std::size_t b = 0; b < group.cells.size(); ++b) {
      for (const int cell : to_host(DefaultExec(), group.cells[b]))
        slice.tables[{Table::members, g}].push_back(first_cell + starts[b] + cell);
    }
    for (const CellBlock& block : group.elements)
      add_rows(slice, Table::elements, g, block, node_numbers, nothing);
    for (const CellBlock& block : group.spanned)
      add_rows(slice, Table::spanned, g, block, node_numbers, nothing);
  }
  for (const Seam& seam : mesh.seams()) {
    const std::vector<int> images = to_host(DefaultExec(), seam.images.nodes);
    const int width = seam.images.width();
    add_rows(slice, Table::seam, 0, seam.facets, node_numbers, [&](Words& words, Index e) {
      for (int n = 0; n < width; ++n) words.push_back(node_numbers[images[e * width + n]]);
    });
  }
  return slice;
}

Mesh part_from(MPI_Comm comm, const MeshSlice& slice, const GroupCatalogue& outline,
               const Messages& lent) {
  return PartBuilder(comm, slice, outline).finish(lent);
}

}  // namespace tenon::detail
