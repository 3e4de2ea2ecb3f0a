// Numbers owned dofs rank by rank and tells the ghosts their numbers, or checks a caller's own.
#include <tenon/space/detail/owned_nodes.hpp>

#include "dof_map.hpp"
#include "slice_mesh.hpp"

namespace tenon {
namespace detail {
namespace {

void require_petsc() {
  if (PetscInitializeCalled == PETSC_FALSE)
    fail("PETSc has not been started; use run_on_ranks, or call PetscInitialize");
}

/// The nodes of each cell, in the mesh's order.
class NodesOfCells {
 public:
  explicit NodesOfCells(const Space& space) : rows_(space.mesh().num_cells()) {
    Index first = 0;
    for (std::size_t b = 0; b < space.cells().size(); ++b) {
      const std::span<const int> nodes =
          blocks_.emplace_back(to_host(DefaultExec(), space.numbering().nodes[b]));
      const std::size_t width = space.numbering().nodes[b].extent(1);
      const std::vector<int> order = to_host(DefaultExec(), space.cell_order()[b]);
      for (std::size_t k = 0; k < order.size(); ++k)
        rows_[first + order[k]] = nodes.subspan(k * width, width);
      first += std::ssize(order);
    }
  }

  /// Those of some cells, one cell after another.
  std::vector<int> operator()(const std::vector<int>& cells) const {
    std::vector<int> nodes;
    for (const int cell : cells) nodes.insert(nodes.end(), rows_[cell].begin(), rows_[cell].end());
    return nodes;
  }

 private:
  std::vector<std::vector<int>> blocks_;
  std::vector<std::span<const int>> rows_;
};

/// A cell's owner tells its borrowers the numbers that it knows. After one round each rank knows
/// those of its own cells, and so after two those of its ghosts.
void number_ghosts(const Space& space, const MpiPart& part, Words& numbers) {
  const NodesOfCells nodes_of(space);
  for (int round = 0; round < 2; ++round) {
    Messages told;
    for (const auto& [rank, cells] : part.lent) {
      for (const int node : nodes_of(cells)) told[rank].push_back(numbers[node]);
    }
    for (const auto& [rank, theirs] : deliver(part.comm, told)) {
      const std::vector<int> nodes = nodes_of(part.borrowed.at(rank));
      if (nodes.size() != theirs.size())
        fail("GlobalDofs: the ranks' spaces have different elements");
      for (std::size_t k = 0; k < nodes.size(); ++k)
        numbers[nodes[k]] = std::max(numbers[nodes[k]], theirs[k]);
    }
  }
}

void require_distributable(const Space& space) {
  const Ranks ranks = space.mesh().ranks();
  if (ranks.size == 1 || space.element().is_nodal()) return;
  if (space.element().family == Family::raviart_thomas)
    fail("GlobalDofs: a Raviart-Thomas space needs one rank, since each chooses its own signs");
  if (ranks.sum(space.mesh().seams().size()) > 0)
    fail("GlobalDofs: a Nédélec space on a periodic mesh needs one rank");
}

DofMap map_of_space(const Space& space) {
  require_petsc();
  require_distributable(space);
  const auto* const part = static_cast<const MpiPart*>(space.mesh().part());
  MPI_Comm comm = part != nullptr ? part->comm : PETSC_COMM_SELF;
  const std::vector<bool> owned = space.owned_nodes();
  const int count = static_cast<int>(std::count(owned.begin(), owned.end(), true));
  std::int64_t next = count_before(comm, count);
  Words nodes;
  for (const bool is_owned : owned) nodes.push_back(is_owned ? next++ : -1);
  if (part != nullptr) number_ghosts(space, *part, nodes);

  const DofLayout layout = space.restriction().layout();
  const int block = layout.components.count;
  Words numbers;
  std::vector<bool> contributes;
  for (int dof = 0; dof < layout.size(); ++dof) {
    numbers.push_back(nodes[layout.node(dof)] * block + layout.component(dof));
    contributes.push_back(owned[layout.node(dof)]);
  }
  DofMap map(comm, numbers, contributes, count * block, block);
  if (block > 1 && block == space.mesh().dim()) {
    const std::vector<double> x = to_host(DefaultExec(), space.node_coordinates());
    map.coordinates.emplace();
    for (int dof = 0; dof < layout.size(); ++dof)
      map.coordinates->push_back(x[Index{3} * layout.node(dof) + layout.component(dof)]);
  }
  return map;
}

DofMap map_of_numbers(MPI_Comm comm, const Words& numbers, int block,
                      std::optional<int> num_owned) {
  require_petsc();
  const Ranks ranks = ranks_in(comm);
  std::int64_t end = 0;
  ranks.together([&] {
    for (const std::int64_t number : numbers) {
      if (number < 0) fail("GlobalDofs: a dof has the number ", number, "; numbers start at 0");
      end = std::max(end, number + 1);
    }
    if (block < 1 || num_owned.value_or(0) < 0 || num_owned.value_or(0) % block != 0)
      fail("GlobalDofs: ", num_owned.value_or(0), " rows are no whole number of blocks of ", block);
  });
  const Words ends = ranks.gather(Words{end});
  const std::int64_t size = *std::max_element(ends.begin(), ends.end());
  if (size > ranks.sum(std::ssize(numbers))) {
    fail("GlobalDofs: the numbers reach ", size - 1,
         ", which is more than the ranks have dofs; they must leave no gap");
  }
  const std::int64_t blocks = size / block;
  const int owned = num_owned.value_or(static_cast<int>(
      block * (blocks * (ranks.rank + 1) / ranks.size - blocks * ranks.rank / ranks.size)));
  if (const auto all = ranks.sum(std::int64_t{owned}); all != size) {
    fail("GlobalDofs: there are ", size, " dofs, but the ranks own ", all, " rows, in blocks of ",
         block);
  }
  DofMap map(comm, numbers, std::vector(numbers.size(), true), owned, block);
  const auto copies = map.to_rows(std::vector(numbers.size(), 1.0), MPI_SUM, 0);
  const std::int64_t first = count_before(comm, owned);
  ranks.together([&] {
    const auto gap = std::find(copies.begin(), copies.end(), 0);
    if (gap == copies.end()) return;
    fail("GlobalDofs: no rank has dof ", first + (gap - copies.begin()),
         "; the numbers must leave no gap");
  });
  return map;
}

void check_transfer(const DofMap& map, const Vector& local, Vec global) {
  check_vectors("GlobalDofs", static_cast<int>(map.numbers.size()), {local});
  PetscInt rows = 0;
  call(VecGetLocalSize(global, &rows));
  if (rows != map.num_owned)
    fail("GlobalDofs: the Vec has ", rows, " entries on a rank that owns ", map.num_owned, " rows");
}

}  // namespace
}  // namespace detail

GlobalDofs::GlobalDofs(const Space& space)
    : data_(std::make_shared<detail::DofMap>(detail::map_of_space(space))) {}

GlobalDofs::GlobalDofs(MPI_Comm comm, const std::vector<std::int64_t>& numbers, int block_size,
                       std::optional<int> num_owned)
    : data_(std::make_shared<detail::DofMap>(
          detail::map_of_numbers(comm, numbers, block_size, num_owned))) {}

GlobalDofs GlobalDofs::without(const Constraints& constraints) const {
  const std::vector<double> fixed = data_->fixed_rows(constraints);
  const int count = static_cast<int>(std::count(fixed.begin(), fixed.end(), 0));
  // Counted from 1, since a dof that is left out already gets 0.
  auto last = static_cast<double>(detail::count_before(data_->comm, count));
  std::vector<double> rows;
  int broken_blocks = 0;
  for (std::size_t row = 0; row < fixed.size(); ++row) {
    rows.push_back(fixed[row] == 0 ? ++last : 0);
    if (fixed[row] != fixed[row - row % data_->block_size]) broken_blocks = 1;
  }
  detail::Words renumbered;
  for (const double number : data_->to_copies(rows))
    renumbered.push_back(static_cast<std::int64_t>(number) - 1);
  const bool has_blocks = data_->ranks.sum(broken_blocks) == 0;
  detail::DofMap reduced(data_->comm, renumbered, data_->contributes, count,
                         has_blocks ? data_->block_size : 1);
  if (has_blocks) reduced.coordinates = data_->coordinates;
  GlobalDofs free = *this;
  free.data_ = std::make_shared<detail::DofMap>(std::move(reduced));
  return free;
}

std::int64_t GlobalDofs::size() const { return data_->size; }
int GlobalDofs::num_owned() const { return data_->num_owned; }
const std::vector<PetscInt>& GlobalDofs::numbers() const { return data_->numbers; }

void GlobalDofs::assemble(const Vector& local, Vec global) const {
  detail::check_transfer(*data_, local, global);
  detail::set_entries(global, data_->to_rows(detail::to_host(DefaultExec(), local), MPI_SUM, 0));
}

void GlobalDofs::scatter(Vec global, const Vector& local) const {
  detail::check_transfer(*data_, local, global);
  const std::vector<double> values = data_->to_copies(detail::entries_of(global));
  detail::copy_entries<DefaultMemory, Kokkos::HostSpace>(DefaultExec(), local.data(), values.data(),
                                                         values.size());
}

}  // namespace tenon
