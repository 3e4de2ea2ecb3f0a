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

  /// Where the block between two components starts at point q, all counted within the Portion. Add
  /// an entry's number to it.
  TENON_INLINE int block(int q, int test, int trial) const {
    return plan.tensors + q * plan.point_pitch + (test * plan.trials + trial) * plan.block_pitch;
  }

  TENON_INLINE void sync() const { team_.team_barrier(); }

  /// Calls `body(task)` for each task in [0, count). Of two short phases, one may start `from_last`
  /// thread, so that they run side by side.
  template <class Body>
  TENON_INLINE void share(int count, const Body& body, bool from_last = false) const {
    TENON_NO_UNROLL
    for (int task = from_last ? plan.threads - 1 - team_.team_rank() : team_.team_rank();
         task < count; task += plan.threads)
      body(task);
  }

  /// Calls `body(k, j)` for each item k and each j in [0, count). Adjacent threads take adjacent
  /// items, so they read the same row of a table, and different banks of scratch.
  template <class Body>
  TENON_INLINE void share_across_items(int count, const Body& body, bool from_last = false) const {
    const auto run = [&](int task) {
      const auto [j, k] = plan.by_item(task);
      if (k < items) body(k, j);
    };
    share(plan.items * count, run, from_last);
  }

  TENON_INLINE int element_size() const {
    return static_cast<int>(pass.out.extent(1) * pass.out.extent(2));
  }

  /// The team's elements, one after another.
  TENON_INLINE KernelView<double> elements() const {
    return pass.out.reshape(pass.out.size())
        .part(Index{first} * element_size(), Index{items} * element_size());
  }

  /// Calls `body(k, test, trial)` for each k in [0, count) and each entry of the plan, which is a
  /// tile's first or an element's own. Adjacent threads take adjacent entries.
  template <class Body>
  TENON_INLINE void share_entries(int count, const Body& body) const {
    const auto dof = [](const DofLayout& dofs, const Split::Parts& parts) {
      return dofs.interleaved() ? LocalDof{parts.slow, parts.fast}
                                : LocalDof{parts.fast, parts.slow};
    };
    share(plan.by_task.size * count, [&](int task) {
      const Split::Parts own = plan.by_task(task);
      const Split::Parts entry = plan.by_column(own.fast);
      body(own.slow, dof(pass.test.dofs, plan.test_dofs(entry.slow)),
           dof(pass.trial.dofs, plan.trial_dofs(entry.fast)));
    });
  }

  /// Where an entry lies in an element.
  TENON_INLINE int place_of(const LocalDof& test, const LocalDof& trial) const {
    return pass.test.dofs.dof(test.node, test.component) * static_cast<int>(pass.out.extent(2)) +
           pass.trial.dofs.dof(trial.node, trial.component);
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
