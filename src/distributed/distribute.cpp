// Sends each rank its share of a mesh, and exchanges a layer of ghost cells between neighbours.
#include <numeric>
#include <tenon/distributed/detail/partition.hpp>
#include <tenon/distributed/distribute.hpp>
#include <tenon/mesh/detail/blocks.hpp>
#include <unordered_map>

#include "slice_mesh.hpp"

namespace tenon {
namespace detail {
namespace {

using RanksByNode = std::unordered_map<std::int64_t, std::vector<int>>;

/// For each of `numbers` that other ranks list too: those ranks. Each number has a home, which
/// hears from all of them.
RanksByNode find_sharers(MPI_Comm comm, Words numbers) {
  std::sort(numbers.begin(), numbers.end());
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  const int size = ranks_in(comm).size;
  Messages questions;
  for (const std::int64_t number : numbers)
    questions[static_cast<int>(number % size)].push_back(number);
  RanksByNode heard;
  for (const auto& [rank, theirs] : deliver(comm, questions)) {
    for (const std::int64_t number : theirs) heard[number].push_back(rank);
  }
  Messages answers;
  for (const auto& [number, ranks] : heard) {
    for (const int rank : ranks) {
      for (const int other : ranks) {
        if (other != rank) answers[rank].insert(answers[rank].end(), {number, other});
      }
    }
  }
  RanksByNode sharers;
  for (const auto& [home, pairs] : deliver(comm, answers)) {
    for (std::size_t k = 0; k < pairs.size(); k += 2)
      sharers[pairs[k]].push_back(static_cast<int>(pairs[k + 1]));
  }
  return sharers;
}

/// By cell: the ranks on which it is a ghost. A Mesh cannot be empty, so a rank with no cells gets
/// the first one of all.
std::vector<std::vector<int>> find_ghost_ranks(MPI_Comm comm, const MeshSlice& slice) {
  const SliceIndex index(slice);
  const auto cells = slice.cells();
  Words joints;
  for (const auto& [table, row] : cells) {
    for (const std::int64_t number : row.subspan(1, num_vertices(table.type)))
      joints.push_back(index.nodes()[index.node(number)][1]);
  }
  const RanksByNode sharers = find_sharers(comm, joints);
  std::vector<std::vector<int>> borrowers;
  auto joint = joints.begin();
  for (const auto& cell : cells) {
    std::vector<int>& ranks = borrowers.emplace_back();
    for (int v = 0; v < num_vertices(cell.first.type); ++v) {
      const auto found = sharers.find(*joint++);
      if (found != sharers.end())
        ranks.insert(ranks.end(), found->second.begin(), found->second.end());
    }
    std::sort(ranks.begin(), ranks.end());
    ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
  }
  const auto counts = ranks_in(comm).gather(std::vector{cells.size()});
  if (count_before(comm, std::ssize(cells)) > 0 || cells.empty()) return borrowers;
  for (int rank = 0; rank < std::ssize(counts); ++rank) {
    if (counts[rank] == 0) borrowers.front().push_back(rank);
  }
  return borrowers;
}

/// A cell that two ranks own would be assembled twice.
void require_one_owner(const MeshSlice& slice) {
  const SliceIndex index(slice);
  const auto cells = slice.cells();
  for (const auto& [table, row] : cells) {
    for (const int other : index.holders(table, row)) {
      if (owner_of_cell(cells[other].second) == owner_of_cell(row)) continue;
      fail("add_ghosts: element ", row[0], " of rank ", owner_of_cell(row),
           " is also a cell of rank ", owner_of_cell(cells[other].second),
           "; give each cell on one rank alone");
    }
  }
}

/// Returns the places of the cells that went to each rank.
Messages exchange_ghosts(MPI_Comm comm, MeshSlice& slice) {
  const auto borrowers = find_ghost_ranks(comm, slice);
  Messages lent;
  auto ranks = borrowers.begin();
  for (const auto& cell : slice.cells()) {
    for (const int rank : *ranks++) lent[rank].push_back(place_of_cell(cell.second));
  }
  const Messages ghosts = deliver(comm, cut(slice, borrowers, std::nullopt));
  ranks_in(comm).together([&] {
    for (const auto& [rank, message] : ghosts) merge(slice, message);
  });
  return lent;
}

Messages cut_for_ranks(const Mesh& mesh, const GroupCatalogue& outline, int size) {
  const std::vector<int> owners = partition(mesh, size);
  Words numbers(mesh.coordinates().extent(0));
  std::iota(numbers.begin(), numbers.end(), 0);
  const MeshSlice whole = slice_of(mesh, outline, numbers, 0, owners);
  std::vector<std::vector<int>> ranks;
  for (const auto& cell : whole.cells()) ranks.push_back({owner_of_cell(cell.second)});
  return cut(whole, ranks, owners.front());
}

void check_own_cells(const Mesh& own, Words numbers) {
  if (own.part() != nullptr) fail("add_ghosts: the mesh has its ghosts already");
  if (!own.seams().empty())
    fail("add_ghosts: the mesh is periodic; only distribute takes such a mesh");
  if (numbers.size() != own.coordinates().extent(0)) {
    fail("add_ghosts: there are ", numbers.size(), " numbers for ", own.coordinates().extent(0),
         " nodes");
  }
  std::sort(numbers.begin(), numbers.end());
  if (numbers.front() < 0)
    fail("add_ghosts: a node has the number ", numbers.front(), "; numbers start at 0");
  const auto repeat = std::adjacent_find(numbers.begin(), numbers.end());
  if (repeat != numbers.end()) fail("add_ghosts: two nodes of one rank have the number ", *repeat);
}

}  // namespace
}  // namespace detail

Mesh distribute(MPI_Comm comm, const std::function<Mesh()>& load) {
  const detail::ProfilingRegion region("tenon::distribute");
  const Ranks ranks = detail::ranks_in(comm);
  std::optional<Mesh> mesh;
  ranks.together([&] {
    if (ranks.rank != 0) return;
    mesh = load();
    if (mesh->part() != nullptr) detail::fail(mesh->source(), ": it is distributed already");
  });
  const detail::GroupCatalogue outline(ranks, mesh);
  detail::Messages slices;
  ranks.together([&] {
    if (mesh) slices = detail::cut_for_ranks(*mesh, outline, ranks.size);
  });
  mesh.reset();
  detail::MeshSlice own;
  detail::merge(own, detail::deliver(comm, std::exchange(slices, {}))[0]);
  const detail::Messages lent = detail::exchange_ghosts(comm, own);
  return detail::part_from(comm, own, outline, lent);
}

Mesh add_ghosts(MPI_Comm comm, const std::optional<Mesh>& own,
                const std::vector<std::int64_t>& node_numbers) {
  const detail::ProfilingRegion region("tenon::add_ghosts");
  const Ranks ranks = detail::ranks_in(comm);
  ranks.together([&] {
    if (own) detail::check_own_cells(*own, node_numbers);
  });
  const auto dims = ranks.gather(own ? std::vector{own->dim()} : std::vector<int>());
  if (dims.empty()) detail::fail("add_ghosts: no rank has any cells");
  const auto [low, high] = std::minmax_element(dims.begin(), dims.end());
  if (*low != *high)
    detail::fail("add_ghosts: the ranks have cells in ", *low, "D and ", *high, "D");

  const detail::GroupCatalogue outline(ranks, own);
  const std::int64_t first = detail::count_before(comm, own ? own->num_cells() : 0);
  detail::MeshSlice slice;
  if (own) {
    slice = detail::slice_of(*own, outline, node_numbers, first,
                             std::vector(own->num_cells(), ranks.rank));
  }
  const detail::Messages lent = detail::exchange_ghosts(comm, slice);
  ranks.together([&] { detail::require_one_owner(slice); });
  return detail::part_from(comm, slice, outline, lent);
}

Placement placement(const Mesh& part) {
  if (part.part() == nullptr)
    detail::fail(part.source(), ": the mesh is not distributed, so it has no placement");
  const auto& own = static_cast<const detail::MpiPart&>(*part.part());
  return {own.nodes, own.cells, own.owners};
}

}  // namespace tenon
