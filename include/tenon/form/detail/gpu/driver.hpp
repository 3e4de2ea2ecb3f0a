// The GPU's driver: one TeamPolicy kernel, which is a template on the integrand. Nothing passes
// through global memory between the gather and the element's vector or matrix.
#pragma once

#include <tenon/form/detail/gpu/team_points.hpp>
#include <tenon/form/detail/gpu/thread_cell.hpp>

namespace tenon::detail {

/// A kernel takes as many registers as its largest part needs, so Driver::threads is compiled apart
/// for each cell. This gives that cell's vertices, or 0 for Driver::teams.
inline int thread_vertices(const KernelChoice& kernel) {
  return kernel.driver == Driver::teams ? 0 : kernel.contraction == Contraction::linear ? 4 : 8;
}

/// A kernel gets so few registers that this many threads fit on one core of a GPU. With more, it
/// would spill them on an H100.
constexpr unsigned resident_threads(int vertices, int rank, bool has_vectors) {
  if (vertices == 0) return rank == 2 || has_vectors ? 384 : 512;
  if (has_vectors) return 256;
  return vertices == 8 ? 384 : rank == 1 ? 768 : 512;
}

/// Driver::teams. Where an item's tensors do not fit in scratch, they go a Portion at a time.
template <class Sum, class Sources>
TENON_INLINE void run_phases(const FormTeam& team, const Sources& sources, const Sum& form) {
  constexpr bool has_sides = Sum::has_sides;
  const Pass& pass = team.pass;
  const int points = pass.kernel.contraction == Contraction::reference ? 1 : pass.points;
  const auto wraps = [](int& first, int step, int end) {
    first = first + step < end ? first + step : 0;
    return first == 0;
  };
  gather_items<has_sides>(team, sources);
  Portion portion;
  TENON_NO_UNROLL
  do {
    team.sync();
    portion.points = min(team.plan.points, points - portion.first_point);
    evaluate_points(team, sources, form, portion);
    if (Sum::rank == 0 || pass.out.empty()) continue;
    if constexpr (has_vectors<Sum>) pull_piola<has_sides, Sum::rank>(team, portion);
    team.sync();
    if constexpr (Sum::rank == 1)
      contract_fluxes<typename Sum::TestValue, has_sides>(team, portion);
    if constexpr (Sum::rank == 2) contract_tensors<Sum>(team, portion);
  } while (!wraps(portion.first_point, team.plan.points, points) ||
           !wraps(portion.first_trial, team.plan.trials, pass.trial.components()) ||
           !wraps(portion.first_test, team.plan.tests, pass.test.components()));
}

/// `N` is as `thread_vertices` gives it.
template <int N, class Sum, class Sources>
TENON_INLINE void run_team(const FormTeam& team, const Sources& sources, const Sum& form) {
  if constexpr (N == 0) {
    run_phases(team, sources, form);
  } else {
    team.share(team.items, [&](int k) {
      ThreadCell<N, Sum::sources, Sources> at(team.pass, sources, team.first + k);
      if constexpr (Sum::rank == 1) cell_vector<N>(team, k, at, form);
      if constexpr (Sum::rank == 2) cell_matrix<N>(team, k, at, form);
    });
    write_blocks(team);
  }
}

template <int N, class Sum, class Sources>
void launch_kernel(const DefaultExec& exec, const Pass& pass, const Sources& sources,
                   const Sum& form) {
  using Bounds = Kokkos::LaunchBounds<resident_threads(N, Sum::rank, has_vectors<Sum>), 1>;
  Kokkos::TeamPolicy<DefaultExec, Bounds> policy(exec, divide_up(pass.items, pass.team.items),
                                                 pass.team.threads);
  policy.set_scratch_size(0, Kokkos::PerTeam(FormTeam::bytes(pass.team)));
  const auto kernel = KOKKOS_LAMBDA(const Team<DefaultExec>& member) {
    run_team<N>(FormTeam(member, pass), sources, form);
  };
  // A launch has 4 KiB of arguments, and Kokkos needs some. A form with many inputs is staged.
  if constexpr (sizeof(Pass) + sizeof(Sources) + sizeof(Sum) <= 3584) {
    launch_for<false>(label(pass.kernel), without_staging(policy), kernel);
  } else {
    launch_for<false>(label(pass.kernel), policy, kernel);
  }
}

/// Only the kernels that `choose_kernel` may give this form are compiled.
template <class Sum, class Sources>
void launch_pass(const DefaultExec& exec, const Pass& pass, const Sources& sources,
                 const Sum& form) {
  constexpr bool is_scalar_matrix = Sum::rank == 2 && !has_vectors<Sum>;
  if constexpr (Sum::may_be_plain && Sum::sources <= most_thread_inputs &&
                (Sum::rank == 1 || is_scalar_matrix)) {
    if (thread_vertices(pass.kernel) == 4) return launch_kernel<4>(exec, pass, sources, form);
    if (thread_vertices(pass.kernel) == 8) return launch_kernel<8>(exec, pass, sources, form);
  }
  launch_kernel<0>(exec, pass, sources, form);
}

}  // namespace tenon::detail
