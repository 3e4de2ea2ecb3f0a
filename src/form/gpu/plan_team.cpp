// How many threads and items a team of the GPU's driver gets, and where things lie in its scratch.
#include <tenon/form/detail/gpu/driver.hpp>
#include <tenon/form/detail/pipeline.hpp>

namespace tenon::detail {
namespace {

/// An odd pitch keeps adjacent threads in different banks of scratch.
int odd(int size) { return size | 1; }

/// Sets the pitches for the plan's points and components.
void lay_out_item(const Pass& pass, int rank, TeamPlan& plan) {
  const Contraction contraction = pass.kernel.contraction;
  const TermRange& term_range = pass.kernel.term_range;
  const bool by_threads = pass.kernel.driver == Driver::threads;
  const int first = by_threads ? 0 : pass.gathered;
  // A closed form's element waits in the place of its tensors, with a row for each point.
  const int row = rank == 1 ? 1 : pass.trial.dofs.nodes;
  plan.block_pitch = rank == 2 ? term_range.size() : rank * basis_terms;
  if (contraction == Contraction::linear || contraction == Contraction::trilinear) {
    const bool has_tensors = rank == 2 && contraction == Contraction::trilinear;
    plan.block_pitch = has_tensors ? max(plan.block_pitch, row) : row;
    plan.points = pass.test.dofs.nodes;
  }
  plan.point_pitch = plan.tests * plan.trials * plan.block_pitch;
  if (!by_threads && rank > 0) plan.point_pitch = odd(plan.point_pitch);
  plan.tensors = first - term_range.first_entry();
  plan.planes = first + plan.points * plan.point_pitch;
  const int n = contraction == Contraction::axes ? static_cast<int>(pass.axes.basis.extent(2)) : 0;
  plan.pitch = odd(plan.planes + plan.trials * n * odd(plane_entries * n * n));
  // Each plane starts one bank after the one before, and the next item's should go on from there.
  constexpr int banks = 16;
  if (n > 0) plan.pitch += ((odd(plan.trials * n) - plan.pitch) % banks + banks) % banks;
}

void split_tasks(const Pass& pass, TeamPlan& plan) {
  const Contraction how = pass.kernel.contraction;
  // A task has a tile, or some rows, and stands for the nodes that come first in it.
  const int side = how == Contraction::tables ? tile_side : 1;
  DofLayout tests = pass.test.dofs;
  DofLayout trials = pass.trial.dofs;
  const int rows = how == Contraction::reference ? uniform_rows(pass.kernel.term_range) : side;
  tests.nodes = max(divide_up(tests.nodes, rows), 1);
  trials.nodes = max(divide_up(trials.nodes, side), 1);
  plan.by_trial = {plan.trials};
  plan.by_column = {trials.size()};
  plan.by_task = {how == Contraction::axes ? plan.trials * trials.nodes
                                           : tests.size() * trials.size()};
  plan.test_dofs = {tests.interleaved() ? tests.components.count : tests.nodes};
  plan.trial_dofs = {trials.interleaved() ? trials.components.count : trials.nodes};
}

/// The plan comes with the most items that fit. In a sweep of the benchmark's forms on an H200,
/// these threads and items were about 3% behind the best.
void size_team(const Pass& pass, int rank, const Machine& machine, TeamPlan& plan) {
  const Contraction how = pass.kernel.contraction;
  const bool is_closed = how == Contraction::linear || how == Contraction::trilinear;
  // Sum factorisation has many barriers, which cost a wide team more.
  const int threads = how == Contraction::axes ? std::clamp(plan.by_task.size, 64, max_team_lanes)
                      : is_closed              ? 64
                                               : 96;
  plan.threads = divide_up(threads, machine.wave_width) * machine.wave_width;
  // An item's tasks in stages 2 to 5, and in stage 6.
  const int points = pass.kernel.driver == Driver::threads ? 1 : plan.points;
  int tasks = rank == 1 ? divide_up(pass.test.dofs.nodes, 2) : plan.by_task.size;
  if (is_closed) tasks = rank == 1 ? 1 : plan.tests * plan.trials;
  const unsigned resident =
      resident_threads(thread_vertices(pass.kernel), rank, plan.tests * plan.trials > 1);
  // An H100's core holds 5.5 teams of the largest scratch. A larger team has less to set up.
  const auto rate = [&](int items) {
    const auto time = [&](int each) { return 1.0 * divide_up(each * items, plan.threads) / each; };
    const Index teams =
        min(11 * machine.scratch_bytes / (2 * scratch_bytes<double>(items, plan.pitch)),
            Index{resident} / plan.threads);
    return std::pow(items, 1.02) * static_cast<double>(teams) / (time(points) + 2 * time(tasks));
  };
  for (int items = plan.items - 1; items > 0; --items) {
    if (rate(items) > rate(plan.items)) plan.items = items;
  }
}

/// The count that leaves the fewest threads idle, and has each prepare an entry for several items.
int sharers_of(int entries, const TeamPlan& plan) {
  constexpr int items_to_prepare = 6;
  const auto time = [&](int sharers) {
    return Index{divide_up(entries * sharers, plan.threads)} *
           (divide_up(plan.items, sharers) + items_to_prepare);
  };
  int best = 1;
  for (int sharers = 2; sharers <= min(plan.items, plan.threads / 4); ++sharers) {
    if (time(sharers) < time(best)) best = sharers;
  }
  return best;
}

}  // namespace

TeamPlan plan_team(const Pass& pass, int rank, const Machine& machine) {
  const Contraction contraction = pass.kernel.contraction;
  const int room = static_cast<int>(machine.scratch_bytes / Index{sizeof(double)});
  TeamPlan plan{.points = contraction == Contraction::reference ? 1 : pass.points,
                .tests = pass.test.components(),
                .trials = pass.trial.components()};
  lay_out_item(pass, rank, plan);
  if (plan.pitch > room) {
    if (contraction == Contraction::axes) {
      plan.tests = plan.trials = 1;
    } else if (rank > 0) {
      plan.points = max(1, plan.points - divide_up(plan.pitch - room + 1, plan.point_pitch));
    }
    lay_out_item(pass, rank, plan);
  }
  if (plan.pitch > room) {
    fail("Assembler: the form's fields have too many dofs in a cell: it needs ", plan.pitch,
         " numbers of scratch, and there are ", room, "; give it fewer fields, or point data");
  }
  split_tasks(pass, plan);
  const int entries = max(static_cast<int>(pass.out.extent(1) * pass.out.extent(2)), 1);
  // More entries in a team would leave a batch too few teams to fill a GPU.
  const int most_entries = contraction == Contraction::reference ? 1 << 14 : 1 << 15;
  // Vectors leave some memory to cache their tables. On an H200 Q2 gains 15%, and P2 loses 10%.
  const int fitting = (rank == 1 ? room * 2 / 3 : room) / plan.pitch;
  plan.items = std::clamp(min(fitting, most_entries / entries), 1, min(pass.items, max_team_lanes));
  plan.threads = machine.wave_width;
  if (!runs_on_host<DefaultExec>) size_team(pass, rank, machine, plan);
  plan.sharers = sharers_of(plan.by_task.size, plan);
  plan.by_item = {plan.items};
  return plan;
}

}  // namespace tenon::detail
