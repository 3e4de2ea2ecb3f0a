// The GPU's driver: one TeamPolicy kernel, which is a template on the integrand. Nothing passes
// through global memory between the gather and the element's vector or matrix.
#pragma once

#include <tenon/form/detail/gpu/team_points.hpp>
#include <tenon/form/detail/gpu/thread_cell.hpp>

#ifndef RES_TET
#define RES_TET 512
#define RES_HEX 384
#define RES_S 384
#define RES_V 384
#define RES_R 512
#endif

namespace tenon::detail {

/// An integral's sources, as a kernel holds them.
template <int N>
struct SourceArray {
  Source entries[N > 0 ? N : 1];

  TENON_INLINE static constexpr int size() { return N; }
  TENON_INLINE const Source& operator[](Index k) const { return entries[k]; }
};

template <class AnyPointwise, class Sources>
TENON_INLINE void run_portion(const FormTeam& team, const Sources& sources,
                              const AnyPointwise& form, const Portion& portion) {
  evaluate_points(team, sources, form, portion);
  if constexpr (AnyPointwise::rank > 0) {
    if (team.pass.out.empty()) return;
    if constexpr (has_vectors<AnyPointwise>)
      pull_piola<AnyPointwise::has_sides, AnyPointwise::rank>(team, portion);
    team.sync();
    if constexpr (AnyPointwise::rank == 1) {
      contract_fluxes<typename AnyPointwise::TestValue, AnyPointwise::has_sides>(team, portion);
    } else {
      contract_tensors<AnyPointwise>(team, portion);
    }
  }
}

/// Driver::teams. Where an item's tensors do not fit in scratch, they go a Portion at a time.
template <class AnyPointwise, class Sources>
TENON_INLINE void run_team(const FormTeam& team, const Sources& sources, const AnyPointwise& form) {
  const Pass& pass = team.pass;
  const int points = pass.kernel.contraction == Contraction::reference ? 1 : pass.points;
  gather_items<AnyPointwise::has_sides>(team, sources);
  TENON_NO_UNROLL
  for (Portion portion;;) {
    portion.points = min(team.plan.points, points - portion.first_point);
    run_portion(team, sources, form, portion);
    const auto is_past = [](int& first, int step, int end) {
      first = first + step < end ? first + step : 0;
      return first == 0;
    };
    if (is_past(portion.first_point, team.plan.points, points) &&
        is_past(portion.first_trial, team.plan.trials, pass.trial.components()) &&
        is_past(portion.first_test, team.plan.tests, pass.test.components())) {
      return;
    }
    team.sync();
  }
}

/// Driver::threads, on cells of `N` vertices.
template <int N, class AnyPointwise, class Sources>
TENON_INLINE void run_threads(const FormTeam& team, const Sources& sources,
                              const AnyPointwise& form) {
  team.share(team.items, [&](int k) {
    ThreadCell<N, AnyPointwise::sources, Sources> cell(team.pass, sources, team.first + k);
    if constexpr (AnyPointwise::rank == 1) {
      cell_vector<N>(team, k, cell, form);
    } else {
      cell_matrix<N>(team, k, cell, form);
    }
  });
  write_blocks(team);
}

template <int Vertices, class AnyPointwise, class Sources>
TENON_INLINE void run_kernel(const FormTeam& team, const Sources& sources,
                             const AnyPointwise& form) {
  if constexpr (Vertices == 0) {
    run_team(team, sources, form);
  } else {
    run_threads<Vertices>(team, sources, form);
  }
}

/// `Vertices` is 0 for Driver::teams. The kernel gets so few registers that `Resident` threads fit
/// on one core of a GPU.
template <int Vertices, unsigned Resident, class AnyPointwise, class Sources>
void launch_kernel(const DefaultExec& exec, const Pass& pass, const Sources& sources,
                   const AnyPointwise& form) {
  Kokkos::TeamPolicy<DefaultExec, Kokkos::LaunchBounds<Resident, 1>> policy(
      exec, divide_up(pass.items, pass.team.items), pass.team.threads);
  policy.set_scratch_size(0, Kokkos::PerTeam(FormTeam::bytes(pass.team)));
  launch_for<false>(
      label(pass.kernel), without_staging(policy), KOKKOS_LAMBDA(const Team<DefaultExec>& member) {
        run_kernel<Vertices>(FormTeam(member, pass), sources, form);
      });
}

template <class AnyPointwise, class Sources>
void launch_pass(const DefaultExec& exec, const Pass& pass, const Sources& sources,
                 const AnyPointwise& form) {
  constexpr bool has_scalars = !has_vectors<AnyPointwise>;
  constexpr int rank = AnyPointwise::rank;
  if constexpr (AnyPointwise::may_be_plain && AnyPointwise::sources <= most_thread_inputs &&
                (rank == 1 || (rank == 2 && has_scalars))) {
    if (pass.kernel.driver == Driver::threads) {
      return pass.kernel.contraction == Contraction::linear            ? launch_kernel < 4,
             has_scalars ? RES_TET : 256 > (exec, pass, sources, form) : launch_kernel < 8,
             has_scalars ? RES_HEX : 256 > (exec, pass, sources, form);
    }
  }
  launch_kernel < 0, rank<2             ? (has_scalars ? RES_R : RES_V)
                          : has_scalars ? RES_S
                                        : RES_V>(exec, pass, sources, form);
}

}  // namespace tenon::detail
