// Tenon's calls to METIS and SuperLU. They take plain arrays on the host, and know nothing of
// Kokkos.
#pragma once

#include <memory>
#include <vector>

namespace tenon::detail {

/// Compressed rows, with no column twice in a row.
struct HostCsr {
  std::vector<int> offsets{0};
  std::vector<int> columns;
  std::vector<double> values;

  int size() const { return static_cast<int>(offsets.size()) - 1; }
};

/// An order of elimination, and what the factors will cost if their pivots are on the diagonal.
struct EliminationOrder {
  /// By dof: when it is eliminated.
  std::vector<int> places;
  /// Both are only lower bounds if the entries are above the `most` that were to be counted.
  double entries = 0;
  double flops = 0;
};

/// By nested dissection of the graph of A + Aᵀ.
EliminationOrder dissect(const HostCsr& A, double most);

class LuFactors {
 public:
  /// A diagonal entry is the pivot unless it is below `threshold` times the largest in its row.
  /// Throws std::bad_alloc if the memory runs out.
  LuFactors(HostCsr& A, std::vector<int> places, double threshold);
  LuFactors(const LuFactors&) = delete;
  LuFactors& operator=(const LuFactors&) = delete;
  ~LuFactors();

  /// Whether a pivot was exactly 0. It cannot solve then.
  bool is_singular() const;
  /// Replaces b by the solution.
  void solve(std::vector<double>& b, bool is_transposed) const;

 private:
  struct Data;
  std::unique_ptr<Data> data_;
};

}  // namespace tenon::detail
