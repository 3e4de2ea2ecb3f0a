// The order of elimination, from METIS, and a count of the entries that it will fill in.
#include <metis.h>

#include <algorithm>
#include <new>
#include <numeric>
#include <utility>

#include "superlu.hpp"

namespace tenon::detail {
namespace {

/// The graph of A + Aᵀ, without the diagonal.
struct Neighbours {
  std::vector<idx_t> offsets{0};
  std::vector<idx_t> all;

  explicit Neighbours(const HostCsr& A) {
    std::vector<int> ends(A.size() + 1);
    for (const int column : A.columns) ++ends[column + 1];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::vector<int> rows(A.columns.size());
    for (int row = 0; row < A.size(); ++row) {
      for (int k = A.offsets[row]; k < A.offsets[row + 1]; ++k) rows[ends[A.columns[k]]++] = row;
    }
    std::vector<int> seen_by(A.size(), -1);
    all.reserve(A.columns.size());
    for (int row = 0; row < A.size(); ++row) {
      const auto add = [&](int other) {
        if (other != row && std::exchange(seen_by[other], row) != row) all.push_back(other);
      };
      std::for_each(A.columns.begin() + A.offsets[row], A.columns.begin() + A.offsets[row + 1],
                    add);
      std::for_each(rows.begin() + (row > 0 ? ends[row - 1] : 0), rows.begin() + ends[row], add);
      offsets.push_back(static_cast<idx_t>(all.size()));
    }
  }
};

// Row i of L has the dofs on the paths from i's earlier neighbours up the elimination tree to i.
void count_fill(const Neighbours& graph, const std::vector<idx_t>& dofs, double most,
                EliminationOrder& order) {
  const auto size = static_cast<int>(dofs.size());
  std::vector<int> parents(size, -1);
  std::vector<int> seen_by(size, -1);
  std::vector<int> heights(size);
  order.entries = size;
  for (int i = 0; i < size && order.entries <= most; ++i) {
    for (idx_t k = graph.offsets[dofs[i]]; k < graph.offsets[dofs[i] + 1]; ++k) {
      for (int j = order.places[graph.all[k]]; j < i && std::exchange(seen_by[j], i) != i;
           j = parents[j]) {
        if (parents[j] < 0) parents[j] = i;
        ++heights[j];
        order.entries += 2;
      }
    }
  }
  for (const double height : heights) order.flops += 2 * height * height;
}

}  // namespace

EliminationOrder dissect(const HostCsr& A, double most) {
  Neighbours graph(A);
  idx_t size = A.size();
  std::vector<idx_t> dofs(size);
  std::iota(dofs.begin(), dofs.end(), 0);
  std::vector<idx_t> places = dofs;
  if (!graph.all.empty() && METIS_NodeND(&size, graph.offsets.data(), graph.all.data(), nullptr,
                                         nullptr, dofs.data(), places.data()) != METIS_OK)
    throw std::bad_alloc();
  EliminationOrder order{{places.begin(), places.end()}};
  count_fill(graph, dofs, most, order);
  return order;
}

}  // namespace tenon::detail
