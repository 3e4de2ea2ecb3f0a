#include "assembler_state.hpp"

#include <tenon/form/detail/cpu/point_pack.hpp>

namespace tenon::detail {
namespace {

Batches plan_workspace(const DefaultExec& exec, const PlanData<DefaultMemory>& plan,
                       Index most_bytes) {
  if (!runs_on_host<DefaultExec>) return plan_batches<double>(exec, plan, 1, most_bytes);
  // On a Zen 4 core, sizes from 256 KiB to 16 MiB differ by less than runs do.
  constexpr Index thread_bytes = Index{2} << 20;
  Index each = 0;
  for (int b = 0; b < std::ssize(plan.rows.blocks); ++b)
    each =
        max(each, Index{plan.rows.local_dofs(b).size()} * (plan.columns.local_dofs(b).size() + 1));
  const Index least = pack_width * each * Index{sizeof(double)};
  const Index wanted = exec.concurrency() * max(thread_bytes, least);
  return plan_batches<double>(exec, plan, 1, max(min(wanted, most_bytes), least), pack_width);
}

/// A plan that has only its graph.
AssemblyPlan<std::int64_t> graph_of(const PlanData<DefaultMemory>& plan) {
  PlanData<DefaultMemory> bare{plan.machine,
                               {},
                               {},
                               plan.num_columns,
                               plan.format,
                               plan.row_map,
                               plan.row_map_owner,
                               plan.nonzeros,
                               plan.own_entries,
                               plan.entries_address};
  bare.rows.dofs = plan.rows.dofs;
  return AssemblyPlan<std::int64_t>(bare);
}

}  // namespace

Graphs::Graphs(const DefaultExec& instance, std::vector<Space> trial_spaces,
               std::vector<Space> test_spaces)
    : exec(instance), trials(std::move(trial_spaces)), tests(std::move(test_spaces)) {
  require_one_mesh(trials[0], tests[0]);
}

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
  const auto wide = plans_.find(Coupling::facets);
  return wide != plans_.end() && data_of(wide->second).row_map.data() == matrix.graph.row_map.data()
             ? Coupling::facets
             : Coupling::cells;
}

AssemblerState::AssemblerState(std::shared_ptr<Graphs> shared, int test_field, int trial_field,
                               std::optional<int> degree)
    : graphs(std::move(shared)),
      row(test_field),
      column(trial_field),
      pipeline(graphs->exec, graphs->trials[column], graphs->tests[row], degree) {}

const VectorScatter& AssemblerState::scatter(const Measure& measure) {
  const Domain& domain = pipeline.domain(measure);
  const std::pair key(&domain, measure.test_side);
  return scatters_.try_emplace(key, pipeline.exec(), pipeline.space(), domain, measure.test_side)
      .first->second;
}

const Batches& AssemblerState::batches(const Measure& measure, Coupling coupling) {
  // A mesh may have many groups, and a system many blocks, each with a workspace of its own.
  constexpr Index part_bytes = Index{32} << 20;
  const DefaultExec& exec = pipeline.exec();
  const Domain& domain = pipeline.domain(measure);
  const std::tuple key(&domain, measure.test_side, measure.trial_side, coupling);
  if (batches_.contains(key)) return batches_.at(key);
  const AssemblyPlan<std::int64_t>& whole = graphs->plan(coupling);
  if (domain.is_all_cells() && graphs->fills_cells(coupling))
    return batches_
        .emplace(key, plan_workspace(exec, data_of(whole), BatchedFill<>::default_workspace_bytes))
        .first->second;
  const AssemblyPlan part(exec, graphs->tests.restriction({domain}, row, measure.test_side),
                          graphs->trials.restriction({domain}, column, measure.trial_side),
                          whole.graph());
  return batches_.emplace(key, plan_workspace(exec, data_of(part), part_bytes)).first->second;
}

}  // namespace tenon::detail
