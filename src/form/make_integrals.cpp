// The types that a term's functions take on a pipeline's spaces.
#include <tenon/form/detail/make_integrals.hpp>

namespace tenon::detail {
namespace {

/// One component makes a vector only on a line.
bool has_values_of(bool is_vector, const Space& space) {
  const int count = space.element().value_size();
  return is_vector ? count > 1 || space.mesh().dim() == 1 : count == 1;
}

std::string describe_values(const Space& space) {
  const int count = space.element().value_size();
  return concatenate(count, count == 1 ? " component" : " components");
}

const char* describe_pairs(Assembly assembly, const std::array<bool, 4>& fits) {
  if (assembly >= Assembly::residual) {
    if (fits[0] || fits[3])
      return "a Test of its unknown's type, which a residual prefers to any other";
    return fits[1] ? "a Test<Scalar>" : "a Test<Vec3>";
  }
  if (fits[0]) return fits[3] ? "two Scalar or two Vec3 functions" : "Scalar functions";
  if (fits[3]) return "Vec3 functions";
  return fits[2] ? "Trial<Scalar> and Test<Vec3>" : "Trial<Vec3> and Test<Scalar>";
}

}  // namespace

TermKind kind_of(Pipeline& pipeline, Assembly assembly, const std::array<bool, 4>& fits,
                 Measure measure, double factor, const std::vector<Input>& inputs) {
  if (!std::isfinite(factor)) fail("Assembler: a form's factor is ", factor, "; it must be finite");
  measure.degree = pipeline.degree(measure.degree, inputs);
  const Space& test = pipeline.space();
  const Space& trial = pipeline.trial_space();
  const bool are_alike = trial.element().value_size() == test.element().value_size();
  for (const int pair : {0, 3, 2, 1}) {
    const bool is_trial_vector = (pair & 1) != 0;
    const bool is_test_vector = (pair & 2) != 0;
    bool suits = assembly == Assembly::functional || has_values_of(is_test_vector, test);
    if (assembly == Assembly::matrix) suits &= has_values_of(is_trial_vector, trial);
    // A solution has been checked as a Field, which also settles a test function like it.
    if (assembly >= Assembly::residual) suits |= is_trial_vector == is_test_vector && are_alike;
    if (!fits[pair] || !suits) continue;
    pipeline.check({.measure = measure, .inputs = inputs});
    return {pair, measure};
  }
  fail("Assembler: the integrand takes ", describe_pairs(assembly, fits), ", but the ",
       are_alike ? "" : "trial space has " + describe_values(trial) + " and the test ",
       "space has ", describe_values(test));
}

}  // namespace tenon::detail
