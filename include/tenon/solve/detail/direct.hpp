// The direct solver: LU factors of a system's free rows and columns, on the host.
#pragma once

#include <tenon/solve/detail/scaling.hpp>

namespace tenon::detail {

/// It is defined only if `has_direct_solver`.
class DirectSolver {
 public:
  /// What the factors take for each of their entries.
  static constexpr double entry_bytes = 12;
  /// SuperLU counts with ints, and starts with room for 30 entries for each of the matrix's.
  static constexpr double most_entries = 2e9;
  static constexpr Index most_nonzeros = 70'000'000;

  /// Chooses the order of elimination, which holds for any values on the same free dofs.
  DirectSolver(const System& system, double most_bytes);
  DirectSolver(const DirectSolver&) = delete;
  DirectSolver& operator=(const DirectSolver&) = delete;
  ~DirectSolver();

  /// Of the factors. Above `most_bytes` both are only lower bounds.
  double bytes() const;
  double flops() const;

  /// Factors the values that the matrix has now, with the diagonal times 1 + `shift`. The pivots
  /// are on the diagonal unless it `searches_pivots`, which is more stable and takes more memory.
  void take_values(const Scaling& scaling, double shift, bool searches_pivots);

  /// z = A⁻¹ r, or A⁻ᵀ r, as nearly as the factors give it.
  void apply(const Vector& r, const Vector& z, bool is_transposed) const;

 private:
  struct Data;
  const System& system_;
  std::unique_ptr<Data> data_;
};

}  // namespace tenon::detail
