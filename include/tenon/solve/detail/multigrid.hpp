// Multigrid as a preconditioner: from order p to order 1, and on by smoothed aggregation.
#pragma once

#include <tenon/solve/detail/scaling.hpp>

namespace tenon::detail {

namespace multigrid {
class Hierarchy;
}

class Multigrid {
 public:
  /// It has no levels until `take_values`. The system's free dofs must not change after that.
  Multigrid(const System& system, std::vector<Vector> near_null_space);
  Multigrid(const Multigrid&) = delete;
  Multigrid& operator=(const Multigrid&) = delete;
  ~Multigrid();

  /// Why it cannot take this system, or nothing if it can.
  static std::string obstacle(const System& system, const std::vector<Vector>& near_null_space);

  /// Computes all levels from the values that the matrix has now. Only the first call makes
  /// aggregates and graphs. The diagonal is taken times 1 + `shift`.
  void take_values(const Scaling& scaling, double shift);

  /// One V-cycle from 0. It is symmetric and positive definite if the matrix is symmetric.
  void apply(const Vector& r, const Vector& z) const;

 private:
  const System& system_;
  /// For a lopsided matrix: the factors that its rows and columns have got.
  Vector rows_;
  Vector columns_;
  std::unique_ptr<multigrid::Hierarchy> hierarchy_;
};

}  // namespace tenon::detail
