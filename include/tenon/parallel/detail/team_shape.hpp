// How items of work and their scratch are spread over teams.
#pragma once

#include <limits>
#include <tenon/parallel/detail/divisor.hpp>
#include <tenon/parallel/detail/lanes.hpp>
#include <tenon/parallel/detail/ranges.hpp>
#include <tenon/parallel/scratch.hpp>

namespace tenon::detail {

/// What a team requests beyond its groups' scratch, at most, to round and to align it.
inline constexpr int scratch_slack = 2 * scratch_unit;

/// What kernels may assume of the hardware. Tests pass other values, to reach every path.
struct Machine {
  /// Lanes that run in step.
  int wave_width = 1;
  /// Level-0 scratch for one team.
  Index scratch_bytes = 0;
  /// Whether to use the loops that are shaped for a GPU.
  bool lane_loops = false;

  template <class Exec>
  static Machine of(const Exec& /*exec*/) {
    using Policy = Kokkos::TeamPolicy<Exec>;
    // Hosts allow more, but this much stays in the L1 cache and is legal in every Kokkos.
    constexpr Index host_scratch_bytes = 31 << 10;
    if constexpr (runs_on_host<Exec>) {
      return {1, host_scratch_bytes, false};
    } else {
      return {Policy::vector_length_max(), Policy::scratch_size_max(0) - scratch_slack, true};
    }
  }
};

/// The most lanes in a GPU team. On an H100, 64 is within 8% of this, either way.
inline constexpr int max_team_lanes = 128;

/// The lanes that a kernel bound by memory latency keeps on one GPU core.
inline constexpr unsigned latency_hiding_lanes = 1024;

/// The launch of fewer than 2³¹ independent items, each taken by a group of `lanes` lanes.
struct TeamShape {
  Index items = 0;
  int lanes = 1;
  int wave_width = 1;
  int groups_per_wave = 1;
  int waves_per_team = 1;
  /// Items that each group takes, one after another.
  int rounds = 1;
  /// Level-0 scratch for one group.
  int scratch_bytes = 0;
  Divisor by_lanes;
  /// A second kernel may share the launch. Its teams come after those of the first, and each of
  /// their lanes takes one *side item*.
  int side_items = 0;
  int first_side_team = std::numeric_limits<int>::max();

  /// `item_bytes` of scratch must fit `machine.scratch_bytes`.
  template <class Exec>
  static TeamShape of(const Machine& machine, Index items, int lanes, Index item_bytes = 0) {
    // Enough adjacent items that a host thread streams through memory between two teams.
    constexpr Index host_rounds = 64;
    constexpr Index min_host_teams = 256;
    // Spreads a team's set-up over several items. On an H100, 1 costs up to 20% and 16 gains
    // nothing.
    constexpr Index gpu_rounds = 4;
    // A launch with fewer teams leaves part of a GPU idle.
    constexpr Index min_gpu_teams = 2048;
    TeamShape shape;
    shape.items = items;
    shape.wave_width = machine.wave_width;
    shape.lanes = std::clamp(lanes, 1, machine.wave_width);
    shape.by_lanes = Divisor(shape.lanes);
    shape.scratch_bytes = static_cast<int>(item_bytes);
    const int fitting =
        item_bytes > 0 ? static_cast<int>(machine.scratch_bytes / item_bytes) : max_team_lanes;
    shape.groups_per_wave = min(machine.wave_width / shape.lanes, fitting);
    if constexpr (runs_on_host<Exec>) {
      shape.rounds = static_cast<int>(std::clamp(items / min_host_teams, Index{1}, host_rounds));
    } else {
      shape.waves_per_team =
          min(max_team_lanes / machine.wave_width, fitting / shape.groups_per_wave);
      shape.rounds = static_cast<int>(
          std::clamp(items / (min_gpu_teams * shape.groups_per_team()), Index{1}, gpu_rounds));
    }
    return shape;
  }

  /// For items of a few loads each. A host gives a team many, to hide its set-up. A GPU takes
  /// neighbouring ones at the same time, since they share the lines of its cache.
  template <class Exec>
  static TeamShape of_small_items(const Machine& machine, Index items, int lanes,
                                  Index item_bytes = 0) {
    constexpr Index most_host_groups = 1024;
    TeamShape shape = of<Exec>(machine, items, lanes, item_bytes);
    shape.rounds = 1;
    if constexpr (runs_on_host<Exec>) shape.limit_groups(most_host_groups);
    return shape;
  }

  KOKKOS_FORCEINLINE_FUNCTION int groups_per_team() const {
    return groups_per_wave * waves_per_team;
  }

  /// The spare unit lets a complex double be aligned.
  KOKKOS_FORCEINLINE_FUNCTION Index team_bytes() const {
    return whole_scratch_units(Index{groups_per_team()} * scratch_bytes) + scratch_unit;
  }

  int teams() const {
    return static_cast<int>(divide_up(items, Index{groups_per_team()} * rounds));
  }

  /// Call it once the rest of the shape is final.
  void add_side_items(Index count) {
    side_items = static_cast<int>(count);
    first_side_team = teams();
  }

  /// Gives each group more items, so that there are at most `most` groups, or one team.
  void limit_groups(Index most) {
    const Index most_teams = max(Index{1}, most / groups_per_team());
    rounds = max(rounds, static_cast<int>(divide_up(items, most_teams * groups_per_team())));
  }

  /// A GPU kernel gets so few registers that `ResidentLanes` lanes fit one core. This is asked for
  /// as one large team: Kokkos refuses a launch whose scratch keeps a bound on teams from being
  /// met.
  template <unsigned ResidentLanes = max_team_lanes, class Exec>
  auto policy(const Exec& exec) const {
    using Policy = Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<ResidentLanes, 1>>;
    const int league = teams() + static_cast<int>(divide_up<Index>(
                                     side_items, Index{waves_per_team} * wave_width));
    Policy result = runs_on_host<Exec> ? Policy(exec, league, wave_width, 1)
                                       : Policy(exec, league, waves_per_team, wave_width);
    result.set_scratch_size(0, Kokkos::PerTeam(team_bytes()));
    return without_staging(result);
  }
};

/// One lane's part in a launch.
template <class Exec>
class Worker {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Worker(const Team<Exec>& team, const TeamShape& shape)
      : shape_(shape), lanes_{team, 0, shape.lanes, shape.wave_width} {
    int lane = team.team_rank();
    int wave = 0;
    if constexpr (!runs_on_host<Exec>) {
      wave = team.team_rank();
      lane = lane_in_wave(team, shape.wave_width);
    }
    lane_in_team_ = wave * shape.wave_width + lane;
    const int group = lane / shape.by_lanes;
    spare_ = group >= shape.groups_per_wave;
    lanes_.rank = lane - group * shape.lanes;
    group_ = wave * shape.groups_per_wave + (spare_ ? 0 : group);
  }

  KOKKOS_FORCEINLINE_FUNCTION const Lanes<Exec>& lanes() const { return lanes_; }

  /// This group's number in the whole launch.
  KOKKOS_FORCEINLINE_FUNCTION Index group() const {
    return Index{lanes_.team.league_rank()} * shape_.groups_per_team() + group_;
  }

  /// This group's level-0 scratch, whose size the shape requested. Call it once.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION KernelView<T> scratch(const char* label) const {
    const int count = shape_.scratch_bytes / static_cast<int>(sizeof(T));
    const auto all = Scratch(lanes_.team, ScratchRequest(AlreadyRequested(), shape_.team_bytes()))
                         .template carve<T>(label, shape_.groups_per_team() * count);
    return all.part(group_ * count, count);
  }

  /// Calls `body(item, active)` for this group's items. A group that has none left is still called,
  /// with `active` false, because it must reach the wave's syncs.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_item(const Body& body) const {
    const auto items = static_cast<unsigned>(shape_.items);
    const unsigned step = shape_.groups_per_team();
    unsigned first = lanes_.team.league_rank() * shape_.rounds * step;
    const unsigned end = min(items, first + shape_.rounds * step);
    TENON_NO_UNROLL
    for (; first < end; first += step) {
      const unsigned item = first + group_;
      body(static_cast<int>(item), !spare_ && item < items);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION bool takes_side_items() const {
    return lanes_.team.league_rank() >= shape_.first_side_team;
  }

  /// Calls `body(item)` for this lane's side item, if it has one.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_side_item(const Body& body) const {
    const Index team = lanes_.team.league_rank() - shape_.first_side_team;
    const Index item = team * shape_.waves_per_team * shape_.wave_width + lane_in_team_;
    if (item < shape_.side_items) body(static_cast<int>(item));
  }

 private:
  const TeamShape& shape_;
  Lanes<Exec> lanes_;
  int group_ = 0;
  int lane_in_team_ = 0;
  /// A lane left over when the groups do not fill the wave.
  bool spare_ = false;
};

}  // namespace tenon::detail
