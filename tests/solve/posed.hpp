// A linear problem whose solution is known, since its load is made from it.
#pragma once

#include "support/meshes.hpp"

namespace tenon::test {

/// Diffusion or, with several components, elasticity. Nothing is fixed yet.
struct Posed {
  Space space;
  Assembler assembler{DefaultExec(), space};
  Matrix A = assembler.make_matrix();
  Dirichlet fixed{DefaultExec(), space};

  Posed(const Mesh& mesh, const Element& element) : space(mesh, element) { assemble(A, 1); }

  template <class AnyOperator>
  void assemble(const AnyOperator& into, double stiffness) {
    if (space.element().components.count == 1)
      return assembler.assemble(into, Diffusion{stiffness});
    assembler.assemble(into, Elasticity{stiffness});
  }

  /// Values with no pattern, and 0 at the fixed dofs.
  std::vector<double> exact() const {
    std::vector<double> values = random_values(space.num_dofs());
    const auto is_fixed = host_vector(fixed.is_fixed());
    for (std::size_t dof = 0; dof < values.size(); ++dof)
      values[dof] = is_fixed[dof] != 0 ? 0 : 1 + values[dof];
    return values;
  }

  Vector load_for(const std::vector<double>& u) const {
    return device_vector(times(host_matrix(A), u));
  }

  /// Expects `solve_by(b, u)` to find the exact solution.
  template <class Solve>
  SolveResult check(const Solve& solve_by, double error = 1e-8) const {
    const Vector u = assembler.make_vector();
    SolveResult result = solve_by(load_for(exact()), u);
    EXPECT_LT(farthest(host_vector(u), exact()), error) << result.solver;
    return result;
  }

  SolveResult check_with(const SolveOptions& options = {}, double error = 1e-8) const {
    return check([&](const Vector& b, const Vector& u) { return solve(A, b, u, fixed, options); },
                 error);
  }

  static double farthest(std::vector<double> one, const std::vector<double>& other) {
    for (std::size_t k = 0; k < one.size(); ++k)
      one[k] = std::isnan(one[k]) ? HUGE_VAL : one[k] - other[k];
    return largest_magnitude(one);
  }
};

}  // namespace tenon::test
