// The launches of a multi-reducer: each gives a user's kernel the tallies that suit it best.
#pragma once

#include <tenon/parallel/bins.hpp>
#include <tenon/parallel/detail/tallies.hpp>
#include <tenon/parallel/detail/team_shape.hpp>
#include <tenon/parallel/scratch.hpp>

namespace tenon::detail {

/// The team that takes a range on a GPU.
inline constexpr int max_tally_team = 256;

/// How many replicas of `bins` tallies a team keeps in `free_bytes` of scratch: a power of two up
/// to `most`, or 0 if not even one fits.
template <class T>
int scratch_replicas(Index bins, Index free_bytes, int most) {
  // More than this for a team would leave a GPU core short of teams.
  constexpr Index preferred_bytes = 16 << 10;
  if (scratch_bytes<T>(bins) > free_bytes) return 0;
  int replicas = 1;
  while (replicas < most &&
         scratch_bytes<T>(bins, 2 * replicas) <= min(free_bytes, preferred_bytes))
    replicas *= 2;
  return replicas;
}

/// Each team tallies in scratch, and adds what it found to one row of `target`.
template <Reduction R, class T, class Policy, class Kernel>
void tally_in_scratch(const std::string& label, Policy policy, const Kernel& kernel,
                      const KernelView<T, 2>& target, int replicas) {
  const int bins = static_cast<int>(target.extent(1));
  const ScratchRequest request(policy, scratch_bytes<T>(bins, replicas));
  const int width = runs_on_host<typename Policy::execution_space> ? 1 : vector_length_of(policy);
  Kokkos::parallel_for(
      label, policy, KOKKOS_LAMBDA(const typename Policy::member_type& team) {
        constexpr T nothing = identity<R, T>;
        const auto all = Scratch(team, request).template carve<T>("tenon::bins", bins * replicas);
        // (bin, replica), so that the lanes of a wave use different banks.
        const KernelView<T, 2> own(target.origin(), all.data(), {{bins, replicas}},
                                   {{replicas, 1}});
        Kokkos::parallel_for(Kokkos::TeamVectorRange(team, bins * replicas),
                             [&](int i) { all(i) = nothing; });
        team.team_barrier();
        const int lane = team.team_rank() * width + lane_in_wave(team, width);
        Bins<T, R> tallies(own.subview(Kokkos::ALL, lane & (replicas - 1)), true);
        kernel(team, tallies);
        team.team_barrier();
        const int row = team.league_rank() % static_cast<int>(target.extent(0));
        Kokkos::parallel_for(Kokkos::TeamVectorRange(team, bins), [&](int bin) {
          Accumulator<R, T> total(nothing);
          for (int r = 0; r < replicas; ++r) total.take(own(bin, (bin + r) & (replicas - 1)));
          combine_atomically<R>(target(row, bin), total.result());
        });
      });
}

/// A range on a GPU: as many teams as run at once, each striding through the range.
template <Reduction R, class T, class Policy, class Kernel>
void tally_range_in_scratch(const std::string& label, const Policy& policy, const Kernel& kernel,
                            const KernelView<T, 2>& target, int team_size, int replicas) {
  using Exec = typename Policy::execution_space;
  using Teams = Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<max_tally_team>>;
  const auto begin = static_cast<Index>(policy.begin());
  const auto end = static_cast<Index>(policy.end());
  // A team should take more items than it has tallies to clear and to add up.
  const Index teams =
      min(divide_up(end - begin, max(target.extent(1) * replicas, Index{team_size})),
          Index{policy.space().concurrency() / team_size});
  const Index step = teams * team_size;
  tally_in_scratch<R>(
      label, without_staging(Teams(policy.space(), static_cast<int>(teams), team_size)),
      KOKKOS_LAMBDA(const typename Teams::member_type& team, Bins<T, R>& bins) {
        for (Index i = begin + Index{team.league_rank()} * team_size + team.team_rank(); i < end;
             i += step) {
          kernel(static_cast<typename Policy::index_type>(i), bins);
        }
      },
      target, replicas);
}

/// A range whose threads share the rows of `target`.
template <Reduction R, class T, class Policy, class Kernel>
void tally_range_shared(const std::string& label, const Policy& policy, const Kernel& kernel,
                        const KernelView<T, 2>& target) {
  const Divisor by_rows(static_cast<int>(target.extent(0)));
  Kokkos::parallel_for(
      label, without_staging(policy), KOKKOS_LAMBDA(typename Policy::index_type i) {
        const int group = static_cast<int>(static_cast<std::uint32_t>(i) / max_tally_team);
        Bins<T, R> bins(target.subview(group - group / by_rows * static_cast<int>(target.extent(0)),
                                       Kokkos::ALL),
                        true);
        kernel(i, bins);
      });
}

/// A range on a host: one stretch of it for each row of `target`.
template <Reduction R, class T, class Policy, class Kernel>
void tally_range_privately(const std::string& label, const Policy& policy, const Kernel& kernel,
                           const KernelView<T, 2>& target) {
  const auto begin = static_cast<Index>(policy.begin());
  const auto end = static_cast<Index>(policy.end());
  const Index stretch = divide_up(end - begin, target.extent(0));
  Kokkos::parallel_for(
      label, range(policy.space(), target.extent(0)), KOKKOS_LAMBDA(Index row) {
        Bins<T, R> bins(target.subview(row, Kokkos::ALL), false);
        const Index last = min(end, begin + (row + 1) * stretch);
        for (Index i = begin + row * stretch; i < last; ++i)
          kernel(static_cast<typename Policy::index_type>(i), bins);
      });
}

/// Teams that share the rows of `target`.
template <Reduction R, class T, class Policy, class Kernel>
void tally_teams_shared(const std::string& label, const Policy& policy, const Kernel& kernel,
                        const KernelView<T, 2>& target) {
  Kokkos::parallel_for(
      label, policy, KOKKOS_LAMBDA(const typename Policy::member_type& team) {
        Bins<T, R> bins(
            target.subview(team.league_rank() % static_cast<int>(target.extent(0)), Kokkos::ALL),
            true);
        kernel(team, bins);
      });
}

/// Teams on a host, where `target` has a row for each thread.
template <Reduction R, class T, class Policy, class Kernel>
void tally_teams_privately(const std::string& label, const Policy& policy, const Kernel& kernel,
                           const KernelView<T, 2>& target) {
  const Kokkos::Experimental::UniqueToken<typename Policy::execution_space> threads(policy.space());
  Kokkos::parallel_for(label, policy, [=](const typename Policy::member_type& team) {
    const int row = threads.acquire();
    Bins<T, R> bins(target.subview(row, Kokkos::ALL), false);
    kernel(team, bins);
    threads.release(row);
  });
}

/// `AsOnGpu` picks the tallies that suit a GPU. Tests set it on a host too.
template <Reduction R, bool AsOnGpu, class T, class MemorySpace, class Policy, class Kernel>
void tally_range(const std::string& label, const Policy& policy, const Kernel& kernel,
                 const Tallies<T, MemorySpace>& tallies) {
  // With fewer items than this for each replicated tally, atomics cost less than gathering them.
  constexpr double fewest_items = 1.0 / 8;
  const auto& exec = policy.space();
  const Index items = static_cast<Index>(policy.end()) - static_cast<Index>(policy.begin());
  if (items <= 0) return;
  const bool replicated =
      tallies.num_replicas() > 0 && items >= fewest_items * tallies.replicas.size();
  const KernelView<T, 2> target = tallies.target(replicated);
  if constexpr (AsOnGpu) {
    const int team_size = runs_on_host<typename Policy::execution_space>
                              ? min(exec.concurrency(), 2)
                              : max_tally_team;
    if (const int replicas =
            scratch_replicas<T>(tallies.bins(), Machine::of(exec).scratch_bytes, team_size)) {
      tally_range_in_scratch<R>(label, policy, kernel, target, team_size, replicas);
    } else {
      tally_range_shared<R>(label, policy, kernel, target);
    }
  } else if (replicated) {
    tally_range_privately<R>(label, policy, kernel, target);
  } else {
    tally_range_shared<R>(label, policy, kernel, target);
  }
  if (replicated) gather_replicas<R>(exec, tallies);
}

template <Reduction R, bool AsOnGpu, class T, class MemorySpace, class Policy, class Kernel>
void tally_teams(const std::string& label, const Policy& policy, const Kernel& kernel,
                 const Tallies<T, MemorySpace>& tallies) {
  const auto& exec = policy.space();
  const bool replicated = tallies.num_replicas() > 0;
  const KernelView<T, 2> target = tallies.target(replicated);
  if constexpr (AsOnGpu) {
    // A user's team may have little work, so it gets few replicas to clear.
    constexpr int most_replicas = 8;
    constexpr int largest_team = 1024;
    const auto taken = static_cast<Index>(
        policy.scratch_size(0, policy.team_size() > 0 ? policy.team_size() : largest_team));
    if (const int replicas = scratch_replicas<T>(
            tallies.bins(), Machine::of(exec).scratch_bytes - taken, most_replicas)) {
      tally_in_scratch<R>(label, policy, kernel, target, replicas);
    } else {
      tally_teams_shared<R>(label, policy, kernel, target);
    }
  } else if (tallies.num_replicas() >= exec.concurrency()) {
    tally_teams_privately<R>(label, policy, kernel, target);
  } else {
    tally_teams_shared<R>(label, policy, kernel, target);
  }
  if (replicated) gather_replicas<R>(exec, tallies);
}

}  // namespace tenon::detail
