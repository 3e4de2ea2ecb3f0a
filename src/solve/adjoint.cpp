// Gets the adjoint's solver, and finds which inputs of an integral are the design parameter.
#include <tenon/solve/adjoint.hpp>
#include <tenon/solve/detail/ordered_sums.hpp>

namespace tenon::detail {

Solver AdjointSolver::get(const std::function<Matrix()>& make_matrix) const {
  if (const auto* const solver = std::get_if<Solver>(&given_)) return *solver;
  return {make_matrix(), std::get<Constraints>(given_)};
}

double repeatable_dot(const Vector& x, const Vector& y) { return ordered_dot(DefaultExec(), x, y); }

void fail_no_input() {
  fail(
      "gradient: no term of the objective or of the form has this as an input; pass it to "
      "integral");
}

std::uint64_t find_input(const std::vector<Input>& inputs, const Vector& values,
                         std::uint64_t seedable, bool is_interior) {
  std::uint64_t found = 0;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const Vector* const own =
        inputs[k].field ? &inputs[k].field->values : std::any_cast<Vector>(&inputs[k].owner);
    if (own == nullptr || own->data() != values.data()) continue;
    if (is_interior) fail("gradient: an interior integral cannot be differentiated by its input");
    if ((seedable >> k & 1) == 0) {
      fail(
          "gradient: an integrand takes its input ", k + 1,
          " as a plain number or a Known; in a residual take it as a Dual or an Unknown, and in an "
          "energy as a Dual2 or a Varied. Write a linear or a bilinear term that has it as a "
          "residual");
    }
    found |= std::uint64_t{1} << k;
  }
  return found;
}

}  // namespace tenon::detail
