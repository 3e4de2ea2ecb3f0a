// Finds the matrix graph's connected components by union-find, and takes sums and maxima over each.
#include <tenon/parallel/detail/radix_sort.hpp>
#include <tenon/solve/detail/pieces.hpp>

namespace tenon::detail {
namespace {

/// Reads what other threads may be lowering with atomics. An old value only costs another pass.
KOKKOS_FORCEINLINE_FUNCTION int load_shared(const volatile int& place) { return place; }

/// The rows of the graph that a space's matrix would have, with repeats, and 1 for each value.
struct SpaceRows {
  RestrictionView map;
  DofLayout dofs;

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(Index row, const Body& body) const {
    const Run run = map.run(dofs.node(static_cast<int>(row)));
    for (int k = run.begin; k < run.end; ++k) {
      const int position = map.positions(k);
      const BlockShape& block = map.blocks(map.block_of(position));
      const int first = position - block.local_node(position);
      for (int n = first; n < first + block.nodes_per_element; ++n) {
        for (int c = 0; c < dofs.components.count; ++c) body(dofs.dof(map.nodes(n), c), 1.0);
      }
    }
  }
};

/// For each free dof, the lowest one that entries other than 0 join it to without passing a fixed
/// one.
template <class Rows>
Array<int*> lowest_in_piece(const System& system, const Rows& A) {
  auto array = allocate<int*>(system.exec, "tenon::solve::pieces", system.layout.size());
  const KernelView lowest = array;
  const KernelView free = system.free;
  launch_for(
      "tenon::solve::start_pieces", range(system.exec, lowest.size()),
      KOKKOS_LAMBDA(Index row) { lowest(row) = static_cast<int>(row); });
  // Each pass hangs the higher of two joined trees under the lower, until none is left to join.
  const auto join = KOKKOS_LAMBDA(Index row) {
    const auto root = [&](int dof) {
      int top = dof;
      for (int up = load_shared(lowest(top)); up != top; up = load_shared(lowest(top))) top = up;
      if (load_shared(lowest(dof)) != top) Kokkos::atomic_fetch_min(&lowest(dof), top);
      return top;
    };
    int joined = 0;
    if (free(row) == 0) return joined;
    int a = root(static_cast<int>(row));
    A.for_each(row, [&](int column, double value) {
      if (value == 0 || load_shared(lowest(column)) == a || free(column) == 0) return;
      a = root(static_cast<int>(row));
      const int b = root(column);
      if (a == b) return;
      Kokkos::atomic_fetch_min(&lowest(max(a, b)), min(a, b));
      joined = 1;
    });
    return joined;
  };
  while (total("tenon::solve::join_pieces", system.exec, lowest.size(), join) > 0) {
  }
  launch_for(
      "tenon::solve::name_pieces", range(system.exec, lowest.size()), KOKKOS_LAMBDA(Index row) {
        int top = static_cast<int>(row);
        while (load_shared(lowest(top)) != top) top = load_shared(lowest(top));
        Kokkos::atomic_fetch_min(&lowest(row), top);
      });
  return array;
}

Array<int*> lowest_in_piece(const System& system) {
  if (const auto* const matrix = std::get_if<Matrix>(&system.A))
    return lowest_in_piece(system, MatrixRows(*matrix));
  const auto& data = data_of(std::get<MatrixFree>(system.A).space().restriction());
  return lowest_in_piece(system, SpaceRows{RestrictionView(data), data.dofs});
}

/// What one rank has found for a piece that others have too.
struct Share {
  double name;
  double value;
};

/// Replaces each dof's lowest dof by the number of its piece. Returns the pieces' lowest dofs.
Array<int*> number_pieces(const System& system, const KernelView<int>& of) {
  const KernelView free = system.free;
  Array<int*> array = list_where(
      system.exec, of.size(), KOKKOS_LAMBDA(Index i) { return free(i) != 0 && of(i) == i; });
  const KernelView lowest = array;
  launch_for(
      "tenon::solve::number_pieces", range(system.exec, of.size()), KOKKOS_LAMBDA(Index i) {
        of(i) =
            free(i) != 0 ? first_at_least(lowest, 0, static_cast<int>(lowest.size()), of(i)) : -1;
      });
  return array;
}

/// The free dofs by piece, and where each piece starts among them.
std::pair<Array<int*>, std::vector<int>> sort_by_piece(const DefaultExec& exec,
                                                       const KernelView<const int>& of, int size) {
  const Array<int*> member_array = list_where(
      exec, of.size(), KOKKOS_LAMBDA(Index i) { return of(i) >= 0; });
  const KernelView members = member_array;
  if (size <= 1) return {member_array, std::vector<int>(size)};
  const auto key_array = allocate<SortKey*>(exec, "tenon::solve::piece_keys", members.size());
  const KernelView keys = key_array;
  launch_for(
      "tenon::solve::piece_keys", range(exec, keys.size()), KOKKOS_LAMBDA(Index k) {
        keys(k) = {of(members(k)), members(k)};
      });
  const auto sorted_array = radix_sorted(exec, key_array, size);
  const auto start_array = allocate<int*>(exec, "tenon::solve::piece_starts", size);
  const KernelView sorted = sorted_array;
  const KernelView starts = start_array;
  launch_for(
      "tenon::solve::piece_members", range(exec, sorted.size()), KOKKOS_LAMBDA(Index k) {
        members(k) = sorted(k).item;
        if (k == 0 || sorted(k - 1).key != sorted(k).key)
          starts(sorted(k).key) = static_cast<int>(k);
      });
  return {member_array, to_host(exec, start_array)};
}

/// By dof: its piece's entry of `values`, times `x` or in its place.
Vector spread(const System& system, const KernelView<const int>& of, const Vector& workspace,
              const ByPiece& values, const KernelView<const double>& x, bool multiplies) {
  copy_entries<DefaultMemory, Kokkos::HostSpace>(system.exec, workspace.data(), values.data(),
                                                 values.size());
  const KernelView own = workspace;
  return tabulate(
      system, "in_piece", KOKKOS_LAMBDA(Index i) {
        if (of(i) < 0) return multiplies ? 0 : x(i);
        return multiplies ? own(of(i)) * x(i) : own(of(i));
      });
}

}  // namespace

Pieces::Pieces(const System& system)
    : system_(system), shared_(system.shared), of_(lowest_in_piece(system)) {
  if (shared_ != nullptr) common_ = join_ranks(of_);
  lowest_ = number_pieces(system, of_);
  for (auto& [name, piece] : common_) piece = entry_on_host(system.exec, of_, piece);
  split_into_runs();
}

void Pieces::split_into_runs() {
  constexpr int longest_run = 512;
  std::vector<int> piece_starts;
  std::tie(members_, piece_starts) = sort_by_piece(system_.exec, of_, size());
  piece_starts.push_back(static_cast<int>(members_.size()));
  std::vector<int> starts;
  for (int piece = 0; piece < size(); ++piece) {
    for (Index k = piece_starts[piece]; k < piece_starts[piece + 1]; k += longest_run) {
      starts.push_back(static_cast<int>(k));
      piece_of_run_.push_back(piece);
    }
  }
  starts.push_back(piece_starts.back());
  run_starts_ = to_device<int*>(system_.exec, "tenon::solve::run_starts", starts, starts.size());
  sums_ = allocate<double*>(system_.exec, "tenon::solve::run_sums", piece_of_run_.size());
}

// Each round carries the lowest numbers one rank further.
std::map<double, int> Pieces::join_ranks(const Array<int*>& lowest) const {
  std::vector<int> of = to_host(system_.exec, lowest);
  SharedDofs::Values names = shared_->numbers;
  for (int changed = 1; changed > 0;) {
    SharedDofs::Values next = names;
    for (std::size_t i = 0; i < of.size(); ++i) next[of[i]] = std::min(next[of[i]], next[i]);
    for (std::size_t i = 0; i < of.size(); ++i) next[i] = next[of[i]];
    next = shared_->lowest(next);
    changed = shared_->ranks.sum(next != names ? 1 : 0);
    names = next;
  }
  const SharedDofs::Values is_single = shared_->lowest(shared_->counted);
  const SharedDofs::Values free = to_host(system_.exec, system_.free);
  std::map<double, int> firsts;
  std::map<double, int> common;
  for (int i = 0; i < std::ssize(of); ++i) {
    of[i] = firsts.try_emplace(names[i], i).first->second;
    if (is_single[i] == 0 && free[i] != 0) common[names[i]] = of[i];
  }
  copy_entries<DefaultMemory, Kokkos::HostSpace>(system_.exec, lowest.data(), of.data(), of.size());
  return common;
}

std::vector<int> Pieces::dofs(int piece) const {
  const KernelView of = of_;
  return to_host(system_.exec,
                 list_where(
                     system_.exec, of.size(), KOKKOS_LAMBDA(Index i) { return of(i) == piece; }));
}

Vector Pieces::greatest(const Vector& x) const {
  const KernelView values = x;
  const KernelView members = members_;
  const KernelView starts = run_starts_;
  const KernelView by_run = sums_;
  for_each_row(
      "tenon::solve::piece_maxima", system_.exec, by_run.size(), members.size(),
      KOKKOS_LAMBDA(Index run, const RowLanes& lanes) {
        const double most = lanes.greatest(starts(run + 1) - starts(run),
                                           [&](int k) { return values(members(starts(run) + k)); });
        lanes.once([&] { by_run(run) = most; });
      });
  ByPiece all(size(), -HUGE_VAL);
  auto piece = piece_of_run_.begin();
  for (const double most : to_host(system_.exec, sums_)) {
    double& known = all[*piece++];
    known = std::max(known, most);
  }
  if (shared_ != nullptr) {
    std::vector<Share> own;
    for (const auto& [name, number] : common_) own.push_back({name, all[number]});
    for (const Share& share : shared_->ranks.gather(own)) {
      const auto known = common_.find(share.name);
      if (known != common_.end()) all[known->second] = std::max(all[known->second], share.value);
    }
  }
  return spread(system_, of_, sums_, all, x, false);
}

ByPiece Pieces::dots(const Vector& x, const Vector& y) const {
  const Vector counted = system_.counted_once(x);
  const KernelView one = counted;
  const KernelView other = y;
  const KernelView members = members_;
  const KernelView starts = run_starts_;
  const KernelView by_run = sums_;
  for_each_row(
      "tenon::solve::piece_dots", system_.exec, by_run.size(), members.size(),
      KOKKOS_LAMBDA(Index run, const RowLanes& lanes) {
        const double sum = lanes.sum(starts(run + 1) - starts(run), [&](int k) {
          return one(members(starts(run) + k)) * other(members(starts(run) + k));
        });
        lanes.once([&] { by_run(run) = sum; });
      });
  ByPiece sums(size());
  auto piece = piece_of_run_.begin();
  for (const double sum : to_host(system_.exec, sums_)) sums[*piece++] += sum;
  if (shared_ == nullptr) return sums;
  std::vector<Share> own;
  for (const auto& [name, number] : common_) {
    if (sums[number] != 0) own.push_back({name, std::exchange(sums[number], 0)});
  }
  for (const Share& partial : shared_->ranks.gather(own)) {
    const auto known = common_.find(partial.name);
    if (known != common_.end()) sums[known->second] += partial.value;
  }
  return sums;
}

Vector Pieces::times(const ByPiece& factors, const Vector& x) const {
  return spread(system_, of_, sums_, factors, x, true);
}

}  // namespace tenon::detail
