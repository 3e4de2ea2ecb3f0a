// Computes a batch with one team for each element.
#pragma once

#include <tenon/check/error.hpp>
#include <tenon/parallel/detail/team_shape.hpp>
#include <tenon/sparse/detail/batch_output.hpp>

namespace tenon::detail {

/// Throws if the back end cannot launch `kernel` with such teams, where Kokkos would abort.
template <class Exec, class Kernel>
auto checked_policy(const Exec& exec, int league, const TeamOptions& options,
                    const Kernel& kernel) {
  using Policy = decltype(without_staging(Kokkos::TeamPolicy<Exec>()));
  const auto require = [](const char* what, Index value, Index least, Index most) {
    if (value >= least && value <= most) return;
    fail("PerTeam: a team's ", what, " is ", value, "; on ", Exec::name(), " it must be from ",
         least, " to ", most);
  };
  require("scratch_level", options.scratch_level, 0, 1);
  require("scratch_bytes", options.scratch_bytes, 0,
          Policy::scratch_size_max(options.scratch_level));
  require("vector_length", options.vector_length, 1, Policy::vector_length_max());
  const auto scratch = Kokkos::PerTeam(options.scratch_bytes);
  Policy automatic(exec, league, Kokkos::AUTO, options.vector_length);
  automatic.set_scratch_size(options.scratch_level, scratch);
  if (options.size == 0) return automatic;
  require("size", options.size, 0, automatic.team_size_max(kernel, Kokkos::ParallelForTag()));
  Policy chosen(exec, league, options.size, options.vector_length);
  chosen.set_scratch_size(options.scratch_level, scratch);
  return chosen;
}

/// With no elements this only checks the options.
template <class Exec, class Scalar, int Matrices, bool WithVector, class Functor>
void compute_elements(const Exec& exec, const Machine& /*machine*/,
                      const PerTeam<Functor>& per_team,
                      const BatchOutput<Scalar, Matrices, WithVector>& out) {
  require_copyable_to_device<Functor>();
  static_assert(!SizesItsScratch<Functor>,
                "Tenon: an element functor asks for scratch in its TeamOptions.");
  const Functor& functor = per_team.functor;
  const auto kernel = KOKKOS_LAMBDA(const Team<Exec>& team) {
    const int e = team.league_rank();
    out.for_each_part(out.element(e), [&](const KernelView<Scalar>& own) {
      Kokkos::parallel_for(Kokkos::TeamVectorRange(team, own.size()),
                           [&](Index i) { own(i) = Scalar{}; });
    });
    team.team_barrier();
    out.call(functor, e, out.element(e), team);
  };
  const auto policy = checked_policy(exec, out.elements, per_team.options, kernel);
  if (out.elements > 0) launch_for<false>("tenon::elements::by_teams", policy, kernel);
}

}  // namespace tenon::detail
