// Items of work that each need an array of ints, such as a hash table.
#pragma once

#include <tenon/parallel/detail/arrays.hpp>
#include <tenon/parallel/detail/team_shape.hpp>

namespace tenon::detail {

/// Where the search for `key` starts in a table of `size` places.
template <class Key>
KOKKOS_FORCEINLINE_FUNCTION int hash_place(Key key, int size) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15U;
  const auto hash =
      sizeof(Key) > sizeof(std::uint32_t)
          ? static_cast<std::uint32_t>((static_cast<std::uint64_t>(key) * golden_ratio) >> 32U)
          : static_cast<std::uint32_t>(key) * static_cast<std::uint32_t>(golden_ratio >> 32U);
  return static_cast<int>((std::uint64_t{hash} * static_cast<std::uint32_t>(size)) >> 32U);
}

/// An odd count lets the groups of a wave start in different banks.
inline Index staggered(Index count) { return count | 1; }

inline bool ints_fit_scratch(const Machine& machine, Index ints) {
  return staggered(ints) * Index{sizeof(int)} <= machine.scratch_bytes;
}

template <bool InScratch, class Exec, class Body>
void launch_with_ints(const std::string& label, const Exec& exec, const TeamShape& shape,
                      const KernelView<int>& workspace, Index ints, const Body& body) {
  launch_for(
      label, shape.policy<latency_hiding_lanes>(exec), KOKKOS_LAMBDA(const Team<Exec>& team) {
        const Worker<Exec> worker(team, shape);
        const auto own = InScratch ? worker.template scratch<int>("tenon::working_ints")
                                   : workspace.part(worker.group() * ints, ints);
        worker.for_each_item([&](int item, bool active) {
          body(worker.lanes(), item, active, own);
          worker.lanes().sync();
        });
      });
}

/// Calls `body(lanes, item, active, ints)` as Worker::for_each_item does. The ints are in level-0
/// scratch if they fit, and otherwise in a bounded workspace.
template <class MemorySpace, class Exec, class Body>
void for_each_with_ints(const std::string& label, const Exec& exec, const Machine& machine,
                        Index items, int lanes, Index ints, const Body& body) {
  constexpr Index max_workspace_ints = Index{16} << 20;
  if (ints_fit_scratch(machine, ints)) {
    const auto shape =
        TeamShape::of<Exec>(machine, items, lanes, staggered(ints) * Index{sizeof(int)});
    return launch_with_ints<true>(label, exec, shape, {}, ints, body);
  }
  auto shape = TeamShape::of<Exec>(machine, items, lanes);
  shape.waves_per_team = 1;
  shape.limit_groups(max_workspace_ints / ints);
  const auto workspace = allocate<int*, MemorySpace>(
      exec, "tenon::plan::workspace", ints * shape.teams() * shape.groups_per_team());
  launch_with_ints<false>(label, exec, shape, workspace, ints, body);
  fence(exec, "tenon::plan::release_workspace");
}

}  // namespace tenon::detail
