// Plans and caches the sparsity pattern, and the scatter and workspace of each integration domain.
#include "assembler_state.hpp"

#include <tenon/form/detail/cpu/point_pack.hpp>

namespace tenon::detail {
namespace {

BatchesData<double, DefaultMemory> plan_workspace(const DefaultExec& exec,
                                                  const PlanData<DefaultMemory>& plan,
                                                  Index most_bytes) {
  if (!runs_on_host<DefaultExec>) return plan_batches<double>(exec, plan, 1, most_bytes);
  // On a Zen 4 core, sizes from 256 KiB to 16 MiB differ by less than runs do.
  constexpr Index thread_bytes = Index{2} << 20;
  int each = 0;
  for (int b = 0; b < std::ssize(plan.rows.blocks); ++b)
    each = max(each, plan.rows.local_dofs(b).size() * (plan.columns.local_dofs(b).size() + 1));
  const Index least = each * Index{sizeof(Pack)};
  const Index wanted = exec.concurrency() * max(thread_bytes, least);
  return plan_batches<double>(exec, plan, 1, max(min(wanted, most_bytes), least), pack_width);
}

/// A plan that has only its graph.
AssemblyPlan<std::int64_t> graph_of(PlanData<DefaultMemory> plan) {
  plan.rows.dofs = std::exchange(plan.rows, {}).dofs;
  plan.columns = {};
  plan.slot_words = {};
  plan.classes = {};
  return AssemblyPlan<std::int64_t>(plan);
}

}  // namespace

const AssemblyPlan<std::int64_t>& Graphs::plan(Coupling coupling) {
  if (!plans_.contains(coupling)) {
    std::vector domains{all_cells(tests[0])};
    if (coupling == Coupling::facets) domains.push_back(interior_facets(tests[0]));
    const ElementRestriction<> rows = tests.restriction(domains);
    const bool is_square = has_blocks() || is_same_space(tests[0], trials[0]);
    const AssemblyPlan<std::int64_t> whole(exec, rows,
                                           is_square ? rows : trials.restriction(domains));
    plans_.emplace(coupling, fills_cells(coupling) ? whole : graph_of(data_of(whole)));
  }
  return plans_.at(coupling);
}

Coupling Graphs::coupling_of(const Matrix& matrix) const {
  if (!plans_.contains(Coupling::facets)) return Coupling::cells;
  const void* const wide = data_of(plans_.at(Coupling::facets)).row_map.data();
  return wide == matrix.graph.row_map.data() ? Coupling::facets : Coupling::cells;
}

const VectorScatter& AssemblerState::scatter(const Measure& measure) {
  const Domain& domain = pipeline.domain(measure);
  const std::pair key(&domain, measure.test_side);
  return scatters_
      .try_emplace(key, pipeline.exec(), pipeline.space(), domain, measure.test_side, true)
      .first->second;
}

const MatrixScatter& AssemblerState::batches(const Measure& measure, Coupling coupling) {
  // A mesh may have many groups, and a system many blocks, each with a workspace of its own.
  constexpr Index part_bytes = Index{32} << 20;
  const DefaultExec& exec = pipeline.exec();
  const Domain& domain = pipeline.domain(measure);
  const std::tuple key(&domain, measure.test_side, measure.trial_side, coupling);
  if (batches_.contains(key)) return batches_.at(key);
  const AssemblyPlan<std::int64_t>& whole = graphs->plan(coupling);
  const auto keep = [&](const MatrixScatter& made) -> const MatrixScatter& {
    return batches_.emplace(key, made).first->second;
  };
  if (domain.is_all_cells() && graphs->fills_cells(coupling))
    return keep({plan_workspace(exec, data_of(whole), BatchedFill<>::default_workspace_bytes)});
  if (graphs->tests.is_small(domain, row)) {
    const OwnDofs rows = graphs->tests.own_dofs(domain, row, measure.test_side);
    const OwnDofs columns = graphs->trials.own_dofs(domain, column, measure.trial_side);
    const AssemblyPlan<std::int64_t> own(exec, rows.restriction, columns.restriction);
    return keep({plan_workspace(exec, data_of(own), part_bytes), own.make_matrix(exec),
                 rows.numbers, columns.numbers});
  }
  const AssemblyPlan part(exec, graphs->tests.restriction({domain}, row, measure.test_side),
                          graphs->trials.restriction({domain}, column, measure.trial_side),
                          whole.graph());
  return keep({plan_workspace(exec, data_of(part), part_bytes)});
}

}  // namespace tenon::detail
