#include "pieces.hpp"

#include <tenon/sparse/detail/matrix_rows.hpp>

namespace tenon::detail {
namespace {

/// Reads what other threads may be lowering with atomics. An old value only costs another pass.
KOKKOS_FORCEINLINE_FUNCTION int load_shared(const volatile int& place) { return place; }

/// The rows of the graph that a space's matrix would have, with repeats and no values.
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
        for (int c = 0; c < dofs.components.count; ++c) body(dofs.dof(map.nodes(n), c), 0.0);
      }
    }
  }
};

/// For each free dof, the lowest one that the graph joins it to without passing a fixed one.
template <class Rows>
std::vector<int> lowest_in_piece(const System& system, const Rows& A) {
  const auto array = allocate<int*>(system.exec, "tenon::solve::pieces", system.layout.size());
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
    A.for_each(row, [&](int column, double) {
      if (free(column) == 0) return;
      const int a = root(static_cast<int>(row));
      const int b = root(column);
      if (a == b) return;
      Kokkos::atomic_fetch_min(&lowest(max(a, b)), min(a, b));
      joined = 1;
    });
    return joined;
  };
  while (total("tenon::solve::join_pieces", system.exec, lowest.size(), join) > 0) {
  }
  return to_host(system.exec, array);
}

std::vector<int> lowest_in_piece(const System& system) {
  if (const auto* const matrix = std::get_if<Matrix>(&system.A))
    return lowest_in_piece(system, MatrixRows(*matrix));
  const auto& data = data_of(std::get<MatrixFree>(system.A).space().restriction());
  return lowest_in_piece(system, SpaceRows{RestrictionView(data), data.dofs});
}

struct PartialSum {
  double name;
  double sum;
};

}  // namespace

Pieces::Pieces(const System& system, const SharedDofs* shared)
    : of_(lowest_in_piece(system)), shared_(shared) {
  if (shared != nullptr) join_ranks();
}

// Each round carries the lowest numbers one rank further.
void Pieces::join_ranks() {
  HostVector names = shared_->numbers;
  for (int changed = 1; changed > 0;) {
    HostVector next = names;
    for (std::size_t i = 0; i < of_.size(); ++i) next[of_[i]] = std::min(next[of_[i]], next[i]);
    for (std::size_t i = 0; i < of_.size(); ++i) next[i] = next[of_[i]];
    next = shared_->lowest(next);
    changed = shared_->ranks.sum(next != names ? 1 : 0);
    names = next;
  }
  const HostVector is_single = shared_->lowest(shared_->counted);
  std::map<double, int> firsts;
  for (int i = 0; i < std::ssize(of_); ++i) {
    of_[i] = firsts.try_emplace(names[i], i).first->second;
    if (is_single[i] == 0) common_[names[i]] = of_[i];
  }
}

HostVector Pieces::dots(const HostVector& x, const HostVector& y) const {
  HostVector sums(of_.size());
  for (std::size_t i = 0; i < of_.size(); ++i)
    sums[of_[i]] += shared_ == nullptr || shared_->counted[i] != 0 ? x[i] * y[i] : 0;
  if (shared_ == nullptr) return sums;
  std::vector<PartialSum> own;
  for (const auto& [name, piece] : common_) {
    if (sums[piece] != 0) own.push_back({name, std::exchange(sums[piece], 0)});
  }
  for (const PartialSum& partial : shared_->ranks.gather(own)) {
    const auto piece = common_.find(partial.name);
    if (piece != common_.end()) sums[piece->second] += partial.sum;
  }
  return sums;
}

HostVector Pieces::orthonormalise(HostVector& x, const std::vector<HostVector>& basis,
                                  const HostVector& scale, double tolerance) const {
  const HostVector floor = dots(scale, scale);
  for (const HostVector& earlier : basis) {
    const HostVector along = dots(x, earlier);
    for (std::size_t i = 0; i < of_.size(); ++i) x[i] -= along[of_[i]] * earlier[i];
  }
  HostVector factors = dots(x, x);
  for (std::size_t p = 0; p < of_.size(); ++p)
    factors[p] = factors[p] > tolerance * tolerance * floor[p] ? 1 / std::sqrt(factors[p]) : 0;
  for (std::size_t i = 0; i < of_.size(); ++i) x[i] *= factors[of_[i]];
  return factors;
}

}  // namespace tenon::detail
