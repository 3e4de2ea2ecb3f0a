// Cuts a rank's cells, nodes and groups into messages for other ranks, and merges those received.
#include "slice.hpp"

#include <bit>
#include <set>
#include <tenon/algebra/tensor.hpp>
#include <unordered_map>

namespace tenon::detail {
namespace {

std::vector<Row> rows_in(Row words, std::size_t length) {
  std::vector<Row> rows;
  for (std::size_t k = 0; k < words.size(); k += length) rows.push_back(words.subspan(k, length));
  return rows;
}

bool precedes(Row a, Row b) {
  return std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end());
}

bool has_lower_number(Row a, Row b) { return a[0] < b[0]; }

Vec3 position_in(Row node) {
  return {{std::bit_cast<double>(node[2]), std::bit_cast<double>(node[3]),
           std::bit_cast<double>(node[4])}};
}

/// Both ascend.
void require_same_places(const std::vector<Row>& own, const std::vector<Row>& theirs) {
  constexpr double single_precision = 1e-6;
  double reach = 0;
  for (const Row node : own) reach = std::max(reach, norm(position_in(node)));
  for (const Row node : theirs) {
    const auto same = std::lower_bound(own.begin(), own.end(), node, has_lower_number);
    if (same == own.end() || (*same)[0] != node[0]) continue;
    const Vec3 a = position_in(*same);
    const Vec3 b = position_in(node);
    if (norm(a - b) <= single_precision * reach) continue;
    fail("add_ghosts: node ", node[0], " is at (", a[0], ", ", a[1], ", ", a[2],
         ") on one rank and at (", b[0], ", ", b[1], ", ", b[2],
         ") on another; a node's number must be the same on all ranks");
  }
}

/// Adds the nodes that the elements list, and writes each table after its description.
Words pack(MeshSlice slice, const SliceIndex& whole) {
  Words numbers;
  for (const auto& [table, words] : slice.tables) {
    for (const Row row : slice.rows(table))
      numbers.insert(numbers.end(), row.begin() + 1, row.begin() + 1 + table.listed_nodes());
  }
  std::sort(numbers.begin(), numbers.end());
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  Words& nodes = slice.tables[{}];
  for (const std::int64_t number : numbers) {
    const Row node = whole.nodes()[whole.node(number)];
    nodes.insert(nodes.end(), node.begin(), node.end());
  }
  Words message;
  for (const auto& [table, words] : slice.tables) {
    message.insert(message.end(), {table.role, table.group, static_cast<int>(table.type),
                                   table.order, table.width, std::ssize(words)});
    message.insert(message.end(), words.begin(), words.end());
  }
  return message;
}

}  // namespace

std::vector<Row> MeshSlice::rows(const Table& table) const {
  const auto found = tables.find(table);
  return found == tables.end() ? std::vector<Row>() : rows_in(found->second, table.length());
}

std::vector<std::pair<Table, Row>> MeshSlice::cells() const {
  std::vector<std::pair<Table, Row>> all;
  for (const auto& [table, words] : tables) {
    if (table.role != Table::cells) continue;
    for (const Row row : rows(table)) all.emplace_back(table, row);
  }
  return all;
}

SliceIndex::SliceIndex(const MeshSlice& slice)
    : nodes_(slice.rows({})), incidence_(find_incidence(slice)) {}

Incidence SliceIndex::find_incidence(const MeshSlice& slice) const {
  std::vector<std::pair<int, std::vector<int>>> blocks;
  for (const auto& [table, words] : slice.tables) {
    if (table.role != Table::cells) continue;
    std::vector<int>& listed = blocks.emplace_back(table.width, std::vector<int>()).second;
    for (const Row row : slice.rows(table)) {
      for (const std::int64_t number : row.subspan(1, table.width)) listed.push_back(node(number));
    }
  }
  return {nodes_.size(), blocks};
}

int SliceIndex::node(std::int64_t number) const {
  if (number < std::ssize(nodes_) && nodes_[number][0] == number) return static_cast<int>(number);
  return static_cast<int>(
      std::lower_bound(nodes_.begin(), nodes_.end(), Row(&number, 1), has_lower_number) -
      nodes_.begin());
}

std::vector<int> SliceIndex::holders(const Table& table, Row row, int first) const {
  std::vector<int> vertices;
  for (const std::int64_t number : row.subspan(first, num_vertices(table.type)))
    vertices.push_back(node(number));
  return incidence_.cells_with(vertices);
}

Messages cut(const MeshSlice& slice, const std::vector<std::vector<int>>& ranks,
             std::optional<int> loose_rank) {
  const SliceIndex index(slice);
  std::map<int, MeshSlice> slices;
  const auto send = [&](const Table& table, Row row, const auto& to) {
    for (const int rank : to) {
      Words& words = slices[rank].tables[table];
      words.insert(words.end(), row.begin(), row.end());
    }
  };
  std::unordered_map<std::int64_t, int> cell_at_place;
  for (const auto& [table, row] : slice.cells()) {
    const int cell = static_cast<int>(cell_at_place.size());
    cell_at_place[place_of_cell(row)] = cell;
    send(table, row, ranks[cell]);
  }
  const auto ranks_of_row = [&](const Table& table, Row row) {
    std::vector<int> cells = table.role == Table::members ? std::vector{cell_at_place[row[0]]}
                                                          : index.holders(table, row);
    if (table.role == Table::seam) {
      for (const int cell : index.holders(table, row, 1 + table.width)) cells.push_back(cell);
    }
    std::set<int> to;
    for (const int cell : cells) to.insert(ranks[cell].begin(), ranks[cell].end());
    if (cells.empty() && loose_rank) to.insert(*loose_rank);
    return to;
  };
  for (const auto& [table, words] : slice.tables) {
    if (table.role == Table::nodes || table.role == Table::cells) continue;
    for (const Row row : slice.rows(table)) send(table, row, ranks_of_row(table, row));
  }
  Messages messages;
  for (auto& [rank, theirs] : slices) messages[rank] = pack(std::move(theirs), index);
  return messages;
}

void merge(MeshSlice& slice, const Words& message) {
  constexpr std::size_t header = 6;
  for (Row rest = message; !rest.empty(); rest = rest.subspan(header + rest[header - 1])) {
    const Table table{static_cast<Table::Role>(rest[0]), static_cast<int>(rest[1]),
                      static_cast<CellType>(rest[2]), static_cast<int>(rest[3]),
                      static_cast<int>(rest[4])};
    std::vector<Row> own = slice.rows(table);
    std::vector<Row> theirs = rows_in(rest.subspan(header, rest[header - 1]), table.length());
    if (table.role == Table::nodes) require_same_places(own, theirs);
    const auto order = table.role == Table::nodes ? has_lower_number : precedes;
    for (std::vector<Row>* const rows : {&own, &theirs}) {
      if (!std::is_sorted(rows->begin(), rows->end(), order))
        std::sort(rows->begin(), rows->end(), order);
    }
    std::vector<Row> both;
    std::set_union(own.begin(), own.end(), theirs.begin(), theirs.end(), std::back_inserter(both),
                   order);
    Words words;
    for (const Row row : both) words.insert(words.end(), row.begin(), row.end());
    slice.tables[table] = std::move(words);
  }
}

}  // namespace tenon::detail
