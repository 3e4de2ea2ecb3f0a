// The two kernels of the restriction's transpose. Where nodes have few elements, one lane sums a
// dof in a register. Otherwise a group of lanes takes a dof: they load its terms into scratch
// together, and one of them adds these in order.
#pragma once

#include <tenon/restriction/detail/node_terms.hpp>
#include <tenon/restriction/update.hpp>

namespace tenon::detail {

/// A node, and the part of its run that a launch adds.
struct NodeRun {
  int node;
  Run run;
  /// Another launch takes it.
  bool is_left_out = false;
};

/// The dofs that one launch sums. `Nodes` has `size()`, and gives a NodeRun for `(map, number)`.
template <class Nodes, class Terms>
struct SumInputs {
  using Scalar = typename Terms::Scalar;

  Nodes nodes;
  Terms terms;
  DofLayout dofs;
  StridedView<Scalar> sums;
  Update update;
  Divisor by_components{dofs.components.count};

  struct Dof : NodeRun {
    int component;
  };

  Index size() const { return nodes.size() * dofs.components.count; }

  KOKKOS_FORCEINLINE_FUNCTION Dof dof(int item) const {
    const int number = item / by_components;
    return {nodes(terms.map(), number), item - number * dofs.components.count};
  }
  KOKKOS_FORCEINLINE_FUNCTION Scalar& sum(const Dof& own) const {
    return sums(dofs.dof(own.node, own.component));
  }
  KOKKOS_FORCEINLINE_FUNCTION Scalar start(const Dof& own) const {
    return update == Update::add ? sum(own) : Scalar{};
  }

  /// All of one item, by one lane.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int item) const {
    const Dof own = dof(item);
    if (!own.is_left_out) sum(own) = terms.add(start(own), own.run, own.component);
  }
};

template <class Exec, class Inputs>
void sum_in_registers(const Exec& exec, const Machine& machine, const Inputs& inputs) {
  if (inputs.size() == 0) return;
  const auto shape = TeamShape::of_small_items<Exec>(machine, inputs.size(), 1);
  launch_for<false>(
      "tenon::sum::in_registers", shape.policy(exec), KOKKOS_LAMBDA(const Team<Exec>& team) {
        Worker<Exec>(team, shape).for_each_item([&](int item, bool active) {
          if (active) inputs(item);
        });
      });
}

/// Whether lanes may share a dof, and scratch holds a term for each lane of a wave.
template <class Terms>
bool can_sum_in_scratch(const Machine& machine, const Terms& terms) {
  return machine.lane_loops && !terms.has_pairs() &&
         machine.wave_width * Index{sizeof(typename Terms::Scalar)} <= machine.scratch_bytes;
}

/// Each group's scratch holds `max_connectivity` terms. If so many do not fit, a dof takes several
/// turns.
template <class Exec, class Inputs>
void sum_in_scratch(const Exec& exec, const Machine& machine, const Inputs& inputs, int group_lanes,
                    int max_connectivity) {
  using Scalar = typename Inputs::Scalar;
  // An odd length staggers the groups over the banks.
  const auto room = static_cast<int>(
      min(Index{max_connectivity | 1}, machine.scratch_bytes / Index{sizeof(Scalar)}));
  const auto shape = TeamShape::of_small_items<Exec>(machine, inputs.size(), group_lanes,
                                                     room * Index{sizeof(Scalar)});
  launch_for<false>(
      "tenon::sum::in_scratch", shape.policy(exec), KOKKOS_LAMBDA(const Team<Exec>& team) {
        const Worker<Exec> worker(team, shape);
        const Lanes<Exec>& lanes = worker.lanes();
        const auto loaded = worker.template scratch<Scalar>("tenon::sum::terms");
        worker.for_each_item([&](int item, bool active) {
          const auto own = inputs.dof(active ? item : 0);
          const bool has_work = active && !own.is_left_out;
          const bool adds = has_work && lanes.rank == 0;
          Scalar sum = adds ? inputs.start(own) : Scalar{};
          Run rest = has_work ? own.run : Run();
          for (int most = lanes.wave_max(rest.size()); most > 0; most -= room) {
            const int count = min(room, rest.size());
            inputs.terms.for_each(
                {rest.begin + min(lanes.rank, count), rest.begin + count}, lanes.size,
                own.component, [&](int k, const Scalar& term) { loaded(k - rest.begin) = term; });
            lanes.sync();
            for (int k = 0; k < (adds ? count : 0); ++k) sum += loaded(k);
            lanes.sync();
            rest.begin += count;
          }
          if (adds) inputs.sum(own) = sum;
        });
      });
}

}  // namespace tenon::detail
