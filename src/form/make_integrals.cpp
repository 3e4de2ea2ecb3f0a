#include <tenon/form/detail/make_integrals.hpp>
#include <tenon/form/detail/pipeline.hpp>

namespace tenon::detail {
namespace {

/// The parts' measures, each with the degree of its rule.
std::vector<std::optional<Measure>> measures_of(const Pipeline& pipeline, const TermSum& sum) {
  std::vector<std::optional<Measure>> measures;
  std::size_t begin = sum.solutions;
  for (const TermSum::Part& part : sum.parts) {
    if (!std::isfinite(part.factor))
      fail("Assembler: a form's factor is ", part.factor, "; it must be finite");
    if (std::optional<Measure>& own = measures.emplace_back(part.measure))
      own->degree =
          pipeline.degree(own->degree, std::span(sum.inputs).subspan(begin, part.end - begin));
    begin = part.end;
  }
  return measures;
}

}  // namespace

void add_integrals(Integrals& all, const Pipeline& pipeline, const TermSum& sum,
                   const std::function<Integral(const std::vector<bool>&)>& make) {
  const auto measures = measures_of(pipeline, sum);
  for (auto measure = measures.begin(); measure != measures.end(); ++measure) {
    if (!*measure || std::find(measures.begin(), measure, *measure) != measure) continue;
    std::vector<bool> active;
    std::vector<Input> inputs = sum.inputs;
    std::size_t input = sum.solutions;
    for (std::size_t k = 0; k < measures.size(); ++k) {
      active.push_back(measures[k] == *measure);
      for (; input < sum.parts[k].end; ++input) {
        if (!active.back()) inputs[input] = HostFunction();
      }
    }
    Integral integral = make(active);
    integral.measure = measure->value_or(Measure());
    integral.inputs = std::move(inputs);
    for (int sides = 0; sides < (integral.measure.is_interior ? 1 << integral.rank : 1); ++sides) {
      integral.measure.test_side = sides % 2;
      integral.measure.trial_side = sides / 2;
      all.push_back(integral);
    }
  }
}

bool has_values_of(bool is_scalar, const Space& space) {
  const int count = space.element().value_size();
  return is_scalar ? count == 1 : count > 1 || space.mesh().dim() == 1;
}

void fail_kinds(const char* kinds, const Space& trial, const Space& test) {
  const auto size = [](const Space& space) {
    const int count = space.element().value_size();
    return concatenate(count, count == 1 ? " component" : " components");
  };
  fail("Assembler: the integrand takes ", kinds, ", but the ",
       size(trial) == size(test) ? "" : "trial space has " + size(trial) + " and the test ",
       "space has ", size(test));
}

}  // namespace tenon::detail
