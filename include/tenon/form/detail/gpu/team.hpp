// A team of the GPU's driver: its items, its scratch, and how its threads share out tasks.
#pragma once

#include <tenon/form/detail/pass.hpp>
#include <tenon/parallel/detail/lanes.hpp>
#include <tenon/parallel/scratch.hpp>

namespace tenon::detail {

/// What is in scratch at one time: some points of the blocks between some components.
struct Portion {
  int first_point = 0;
  int points = 0;
  int first_test = 0;
  int first_trial = 0;
};

struct LocalDof {
  int node;
  int component;
};

class FormTeam {
 public:
  TENON_INLINE FormTeam(const Team<DefaultExec>& team, const Pass& work)
      : pass(work),
        plan(work.team),
        first(team.league_rank() * plan.items),
        items(min(plan.items, pass.items - first)),
        team_(team),
        scratch_(Scratch(team, ScratchRequest(AlreadyRequested(), bytes(plan)))
                     .carve<double>("tenon::form::items", plan.items * plan.pitch)) {}

  TENON_INLINE static Index bytes(const TeamPlan& plan) {
    return scratch_bytes<double>(plan.items, plan.pitch);
  }

  /// That of the team's item `k`.
  TENON_INLINE KernelView<double> scratch(int k) const {
    return scratch_.part(k * plan.pitch, plan.pitch);
  }

  /// Where the block between two components starts at a point, all counted within the Portion. Add
  /// an entry's number to it.
  TENON_INLINE int block(int point, int test, int trial) const {
    return plan.tensors + point * plan.point_pitch +
           (test * plan.trials + trial) * plan.block_pitch;
  }

  TENON_INLINE void sync() const { team_.team_barrier(); }

  /// Calls `body(task)` for each task in [0, count).
  template <class Body>
  TENON_INLINE void share(int count, const Body& body) const {
    TENON_NO_UNROLL
    for (int task = team_.team_rank(); task < count; task += plan.threads) body(task);
  }

  /// Calls `body(k, j)` for each item k and each j in [0, count). Adjacent threads take adjacent
  /// items, so they read the same row of a table, and different banks of scratch.
  template <class Body>
  TENON_INLINE void share_across_items(int count, const Body& body) const {
    share(plan.items * count, [&](int task) {
      const auto [j, k] = plan.by_item(task);
      if (k < items) body(k, j);
    });
  }

  /// Item k's element, row by row.
  TENON_INLINE KernelView<double> element(int k) const {
    return pass.out.subview(first + k, Kokkos::ALL, Kokkos::ALL)
        .reshape(pass.out.extent(1) * pass.out.extent(2));
  }

  /// Sets the team's elements. `prepare(test dof, trial dof)` gives a function from an item to that
  /// entry. Adjacent threads write adjacent entries.
  template <class Prepare>
  TENON_INLINE void write_entries(const Prepare& prepare) const {
    const int entries = plan.by_task.size();
    const auto out =
        pass.out.reshape(pass.out.size()).part(Index{first} * entries, items * entries);
    const auto dof = [](const DofLayout& dofs, const Split::Parts& parts) {
      return dofs.interleaved() ? LocalDof{parts.slow, parts.fast}
                                : LocalDof{parts.fast, parts.slow};
    };
    share(entries * plan.sharers, [&](int task) {
      const Split::Parts own = plan.by_task(task);
      const Split::Parts entry = plan.by_column(own.fast);
      const auto value = prepare(dof(pass.test.dofs, plan.test_dofs(entry.slow)),
                                 dof(pass.trial.dofs, plan.trial_dofs(entry.fast)));
      TENON_NO_UNROLL
      for (int k = own.slow; k < items; k += plan.sharers) out(k * entries + own.fast) = value(k);
    });
  }

  TENON_INLINE void require_finite(int k, double value) const {
    if (!isfinite(value))
      pass.faults.report(pass.sides[0].items.cell(first + k), CellFault::not_finite);
  }

  const Pass& pass;
  const TeamPlan& plan;
  /// The team's first item, and how many it has.
  const int first;
  const int items;

 private:
  const Team<DefaultExec>& team_;
  KernelView<double> scratch_;
};

}  // namespace tenon::detail
