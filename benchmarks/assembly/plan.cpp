// Times the sparsity pattern and the fill from stored element matrices, and weighs the plan.
#include <optional>

#include "checked_problem.hpp"
#include "jobs.hpp"

namespace tenon::benchmark {
namespace {

/// What a plan keeps beyond the CSR graph and the restriction.
template <class Plan>
double plan_bytes(const Plan& plan) {
  std::size_t bytes = detail::data_of(plan).slot_words.size() * detail::slot_word_bytes;
  for (const auto& rows : detail::data_of(plan).classes)
    bytes += rows.tasks.size() * sizeof(detail::RowTask);
  return static_cast<double>(bytes);
}

template <class Offset>
void time_with_offsets(const ElementRestriction<>& restriction, const ElementMatrices<>& matrices,
                       double bandwidth) {
  constexpr int pattern_runs = 7;
  const DefaultExec exec;
  std::optional<AssemblyPlan<Offset>> plan;
  report("pattern",
         1e3 * median_seconds(
                   pattern_runs, [&] { plan.reset(); }, [&] { plan.emplace(exec, restriction); }));
  const auto A = plan->make_matrix(exec);
  report_time("fill", [&] { plan->fill(exec, matrices, A); });
  check_matrix(restriction, matrices, A);

  const auto entries = static_cast<double>(matrices.size());
  const auto nonzeros = static_cast<double>(plan->nnz());
  report("nonzeros", nonzeros);
  report("floor", 1e3 * sizeof(double) * (entries + nonzeros) / bandwidth);
  report("plan_bytes_an_entry", plan_bytes(*plan) / entries);
}

}  // namespace

void time_plan(const ElementRestriction<>& restriction, double bandwidth) {
  const ElementMatrices<> matrices = integer_matrices(restriction);
  if (matrices.size() <= std::size_t{std::numeric_limits<int>::max()}) {
    time_with_offsets<int>(restriction, matrices, bandwidth);
  } else {
    time_with_offsets<std::int64_t>(restriction, matrices, bandwidth);
  }
}

}  // namespace tenon::benchmark
