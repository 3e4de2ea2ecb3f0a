// What the command's static problems share: supports, probes, the solve and its report.
#pragma once

#include "supports.hpp"

namespace tenon::cli {

class Solution {
 public:
  /// Reads `--fix` and `--probe`, so that a mistake in them shows before any assembly.
  Solution(Run& run, Assembler& assembler);

  /// Solves, and reports all but the stresses.
  void solve(const Operator& A, const Vector& b);

  const Vector& values() const { return u_.values(); }
  const std::vector<Vec3>& probes() const { return probes_; }

 private:
  void refuse_unread_steps(const Vector& b) const;
  std::vector<double> components(const Vec3& vector) const;

  Run& run_;
  Assembler& assembler_;
  Supports supports_;
  /// A scalar is its first component.
  Field<Vec3> u_;
  std::vector<Vec3> probes_;
};

}  // namespace tenon::cli
