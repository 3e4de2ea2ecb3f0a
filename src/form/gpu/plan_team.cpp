// How many threads and items a team of the GPU's driver gets, and where things lie in its scratch.
#include <tenon/form/detail/gpu/driver.hpp>

#include "../drivers.hpp"

namespace tenon::detail {
namespace {

/// An odd pitch keeps adjacent threads in different banks of scratch.
int odd(int size) { return size | 1; }

/// Sets the pitches for the plan's points and components.
void lay_out_item(const Pass& pass, int rank, TeamPlan& plan) {
  const Contraction contraction = pass.kernel.contraction;
  const Joins& joins = pass.kernel.joins;
  const bool by_threads = pass.kernel.driver == Driver::threads;
  const int first = by_threads ? 0 : pass.gathered;
  // A closed form's element waits in the place of its tensors, with a row for each point.
  const int row = rank == 1 ? 1 : pass.trial.dofs.nodes;
  plan.block_pitch = rank == 2 ? joins.size() : rank * basis_terms;
  if (contraction == Contraction::linear || contraction == Contraction::trilinear) {
    const bool has_tensors = rank == 2 && contraction == Contraction::trilinear;
    plan.block_pitch = has_tensors ? max(plan.block_pitch, row) : row;
    plan.points = pass.test.dofs.nodes;
  }
  plan.point_pitch = plan.tests * plan.trials * plan.block_pitch;
  if (!by_threads && rank > 0) plan.point_pitch = odd(plan.point_pitch);
  plan.tensors = first - joins.first_entry();
  plan.planes = first + plan.points * plan.point_pitch;
  const int n = contraction == Contraction::axes ? static_cast<int>(pass.axes.basis.extent(2)) : 0;
  plan.pitch = odd(plan.planes + plan.trials * n * odd(plane_entries * n * n));
  // Each plane starts one bank after the one before, and the next item's should go on from there.
  constexpr int banks = 16;
  if (n > 0) plan.pitch += ((odd(plan.trials * n) - plan.pitch) % banks + banks) % banks;
}

/// One item's tasks in a phase, and the arithmetic of each.
struct Phase {
  int tasks;
  double cost;
};

std::array<Phase, 2> phases_of(const Pass& pass, int rank, const TeamPlan& plan) {
  if (pass.kernel.driver == Driver::threads) return {{{1, 1}, {0, 0}}};
  const int blocks = plan.tests * plan.trials;
  const int nodes = pass.test.dofs.nodes;
  const Phase points{plan.points, 150.0 + 150 * blocks};
  if (rank < 2) return {points, {divide_up(nodes, 2), 20.0 * plan.points * blocks}};
  switch (pass.kernel.contraction) {
    case Contraction::tables:
      return {points, {plan.by_task.size(), 150.0 * plan.points}};
    case Contraction::trilinear:
      return {points, {blocks, 900}};
    case Contraction::axes:
      return {points, {plan.trials * nodes, 35.0 * plan.tests * nodes}};
    default:
      return {points, {plan.by_task.size(), 70}};
  }
}

/// The threads that are at work on one core of a GPU, on average over the phases.
double busy_threads(const std::array<Phase, 2>& phases, const Machine& machine, int pitch,
                    int resident, int threads, int items) {
  // An H100's core holds this many teams of the largest scratch.
  constexpr double largest_teams = 5.5;
  double work = 0;
  double time = 0;
  for (const auto& [tasks, cost] : phases) {
    work += cost * tasks * items;
    time += cost * divide_up(tasks * items, threads);
  }
  const double teams =
      largest_teams * static_cast<double>(machine.scratch_bytes) / (8.0 * items * pitch);
  return work / time * min(static_cast<int>(teams), resident / threads);
}

/// It takes the team that keeps the most threads at work. A larger one has less to set up, so on an
/// H100 it is the faster even if it keeps a few less.
void size_team(const Pass& pass, int rank, const Machine& machine, int most_items, TeamPlan& plan) {
  constexpr double for_more_items = 0.98;
  // Sum factorisation has many barriers, which cost a wide team more.
  const double for_more_threads = pass.kernel.contraction == Contraction::axes ? 1 : 0.9;
  const auto phases = phases_of(pass, rank, plan);
  const auto resident = static_cast<int>(
      resident_threads(thread_vertices(pass.kernel), rank, plan.tests > 1 || plan.trials > 1));
  double best = 0;
  for (int threads = machine.wave_width; threads <= max_team_lanes; threads += machine.wave_width) {
    double most = 0;
    int chosen = 1;
    for (int items = 1; items <= most_items; ++items) {
      const double busy = busy_threads(phases, machine, plan.pitch, resident, threads, items);
      if (busy >= for_more_items * most) chosen = items;
      most = max(most, busy);
    }
    if (most < for_more_threads * best) continue;
    best = max(best, most);
    plan.threads = threads;
    plan.items = chosen;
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

void split_tasks(const Pass& pass, TeamPlan& plan) {
  const Contraction contraction = pass.kernel.contraction;
  // A task has a tile, or two rows, and stands for the nodes that come first in it.
  const bool by_tiles = contraction == Contraction::tables;
  DofLayout tests = pass.test.dofs;
  DofLayout trials = pass.trial.dofs;
  tests.nodes = divide_up(tests.nodes, by_tiles                                ? tile_side
                                       : contraction == Contraction::reference ? 2
                                                                               : 1);
  trials.nodes = max(divide_up(trials.nodes, by_tiles ? tile_side : 1), 1);
  plan.by_trial = Split(plan.trials);
  plan.by_column = Split(trials.size());
  plan.by_task = Split(contraction == Contraction::axes ? plan.trials * trials.nodes
                                                        : max(tests.size(), 1) * trials.size());
  plan.test_dofs = Split(tests.interleaved() ? tests.components.count : tests.nodes);
  plan.trial_dofs = Split(trials.interleaved() ? trials.components.count : trials.nodes);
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
  const auto entries = static_cast<int>(pass.out.extent(1) * pass.out.extent(2));
  // More entries in a team would leave a batch too few teams to fill a GPU.
  const int most_entries = contraction == Contraction::reference ? 1 << 14 : 1 << 15;
  const int most_items = std::clamp(min(room / plan.pitch, most_entries / max(entries, 1)), 1,
                                    min(pass.items, max_team_lanes));
  plan.threads = machine.wave_width;
  plan.items = most_items;
  if (!runs_on_host<DefaultExec>) size_team(pass, rank, machine, most_items, plan);
  plan.sharers = sharers_of(plan.by_task.size(), plan);
  plan.by_item = Split(plan.items);
  return plan;
}

}  // namespace tenon::detail
