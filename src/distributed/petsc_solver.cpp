// Clears the fixed rows, sets up the KSP, and repeats its solves until the error is small enough.
#include <tenon/distributed/petsc_solver.hpp>
#include <tenon/solve/detail/refinement.hpp>

#include "dof_map.hpp"

namespace tenon {
namespace detail {
namespace {

using Values = DofMap::Values;

Vector on_device(const Values& values) {
  return to_device<double*>(DefaultExec(), "tenon::petsc::vector", values, values.size());
}

bool has_option(const char* name) {
  PetscBool is_given = PETSC_FALSE;
  call(PetscOptionsHasName(nullptr, nullptr, name, &is_given));
  return is_given == PETSC_TRUE;
}

/// A solver's tolerances, which it gets back when this ends.
class Limits {
 public:
  double relative = 0;
  double absolute = 0;
  double divergence = 0;
  PetscInt iterations = 0;

  explicit Limits(KSP ksp) : ksp_(ksp) {
    call(KSPGetTolerances(ksp, &relative, &absolute, &divergence, &iterations));
  }
  Limits(const Limits&) = delete;
  Limits& operator=(const Limits&) = delete;
  ~Limits() { (void)KSPSetTolerances(ksp_, relative, absolute, divergence, iterations); }

 private:
  KSP ksp_;
};

/// The fixed rows keep the diagonal that they had, or get 1 for a 0, so that the matrix keeps its
/// scale and its blocks.
void clear_fixed(Mat A, const Values& fixed, Vec diagonal) {
  PetscInt first = 0;
  call(MatGetOwnershipRange(A, &first, nullptr));
  call(MatGetDiagonal(A, diagonal));
  Values entries = entries_of(diagonal);
  std::vector<PetscInt> rows;
  for (PetscInt row = 0; row < std::ssize(fixed); ++row) {
    if (fixed[row] == 0) continue;
    rows.push_back(first + row);
    if (entries[row] == 0) entries[row] = 1;
  }
  call(MatZeroRowsColumns(A, static_cast<PetscInt>(rows.size()), rows.data(), 0, nullptr, nullptr));
  set_entries(diagonal, entries);
  call(MatDiagonalSet(A, diagonal, INSERT_VALUES));
}

SharedDofs shared_dofs(const DofMap& map) {
  // Each copy has a name of its own, and the lowest one stands for its dof.
  Values names(map.numbers.size());
  for (std::size_t dof = 0; dof < names.size(); ++dof)
    names[dof] = 0x1p31 * map.ranks.rank + static_cast<double>(dof);
  SharedDofs shared{
      map.ranks,
      {map.numbers.begin(), map.numbers.end()},
      map.lowest(names),
      [&map](const Values& local) { return map.lowest(local); },
      [&map](const Values& own) { return map.to_copies(map.to_rows(own, MPI_SUM, 0)); }};
  for (std::size_t dof = 0; dof < names.size(); ++dof)
    shared.counted[dof] = shared.counted[dof] == names[dof] ? 1 : 0;
  return shared;
}

}  // namespace
}  // namespace detail

struct PetscSolver::State {
  using Values = detail::Values;

  GlobalDofs dofs;
  Matrix A;
  Constraints constraints;
  PetscSolveOptions options;
  PetscMatrix matrix{dofs, A};
  /// By owned row, as the matrix has them.
  Values fixed = map().fixed_rows(constraints);
  detail::Handle<Vec> load = map().make_vec();
  detail::Handle<Vec> step = map().make_vec();
  detail::Handle<KSP> ksp = {};
  /// Of the values that PETSc has.
  std::uint64_t filled_with = detail::fingerprint(constraints.exec(), A.values);

  const detail::DofMap& map() const { return *detail::data_of(dofs); }

  /// That of the solve under way, and the norm that PETSc last gave it.
  detail::Effort* effort = nullptr;
  double last_norm = 1;

  static PetscErrorCode report(KSP /*ksp*/, PetscInt iteration, double norm, void* context) {
    auto& state = *static_cast<State*>(context);
    const double before = std::exchange(state.last_norm, norm);
    if (iteration > 0 && state.effort != nullptr &&
        state.effort->iterations < state.first_iteration + iteration)
      state.effort->count(before > 0 ? norm / before : 0);
    return 0;
  }
  int first_iteration = 0;

  /// The ranks' own matrices, as one system.
  detail::System system(const detail::SharedDofs& shared) const {
    detail::System whole(A, constraints);
    Values free = map().to_copies(fixed);
    for (double& entry : free) entry = 1 - entry;
    whole.free = detail::on_device(free);
    whole.shared = &shared;
    return whole;
  }

  void set_up() {
    using detail::call;
    // The residual of conjugate gradients on a slender part rises by far more than PETSc's 1e4.
    constexpr double divergence = 1e100;
    if (!(options.tolerance >= 0 && options.tolerance < 1))
      detail::fail("PetscSolver: the tolerance is ", options.tolerance, "; it must be from 0 to 1");
    detail::clear_fixed(matrix.mat(), fixed, load.get());
    const detail::SharedDofs shared = detail::shared_dofs(map());
    const bool is_symmetric = detail::Scaling(system(shared)).is_symmetric;
    ksp = detail::make_handle<KSP>([&](KSP* made) { return KSPCreate(map().comm, made); });
    call(KSPSetOperators(ksp.get(), matrix.mat(), matrix.mat()));
    call(KSPSetType(ksp.get(), is_symmetric ? KSPCG : KSPGMRES));
    call(KSPSetTolerances(ksp.get(), options.tolerance, 0, divergence, options.max_iterations));
    call(KSPMonitorSet(ksp.get(), report, this, nullptr));
    PC preconditioner = nullptr;
    call(KSPGetPC(ksp.get(), &preconditioner));
    call(PCSetType(preconditioner, PCGAMG));
    call(KSPSetFromOptions(ksp.get()));

    PetscBool is_offered = PETSC_FALSE;
    call(PetscObjectTypeCompareAny(reinterpret_cast<PetscObject>(ksp.get()), &is_offered, KSPCG,
                                   KSPGMRES, KSPBCGS, ""));
    if (is_offered == PETSC_TRUE && !detail::has_option("-ksp_norm_type"))
      call(KSPSetNormType(ksp.get(), KSP_NORM_UNPRECONDITIONED));
  }

  void refill() {
    fixed = map().fixed_rows(constraints);
    filled_with = detail::fingerprint(constraints.exec(), A.values);
    matrix.refill();
    detail::clear_fixed(matrix.mat(), fixed, load.get());
  }

  /// By owned row: `u`, or the fixed value.
  Values start_from(const Vector& u) const {
    const auto is_fixed = detail::to_host(constraints.exec(), constraints.is_fixed());
    Values given = detail::to_host(constraints.exec(), constraints.values());
    for (std::size_t dof = 0; dof < given.size(); ++dof)
      given[dof] = is_fixed[dof] != 0 ? given[dof] : -HUGE_VAL;
    given = map().to_rows(given, MPI_MAX, -HUGE_VAL);
    Values rows = map().to_rows(detail::to_host(constraints.exec(), u), MPI_MAX, -HUGE_VAL);
    for (std::size_t row = 0; row < rows.size(); ++row)
      rows[row] = fixed[row] != 0 ? given[row] : rows[row];
    return rows;
  }

  KSPConvergedReason attempt() const {
    KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
    detail::call(KSPSolve(ksp.get(), load.get(), step.get()));
    detail::call(KSPGetConvergedReason(ksp.get(), &reason));
    return reason;
  }

  /// GAMG's estimate of eigenvalues breaks down where there are only a few, as in a tiny system.
  /// Jacobi's method is quick there.
  bool gives_way_to_jacobi() const {
    PC preconditioner = nullptr;
    PetscBool is_gamg = PETSC_FALSE;
    detail::call(KSPGetPC(ksp.get(), &preconditioner));
    detail::call(
        PetscObjectTypeCompare(reinterpret_cast<PetscObject>(preconditioner), PCGAMG, &is_gamg));
    if (is_gamg == PETSC_FALSE || detail::has_option("-pc_type")) return false;
    const auto jacobi =
        detail::make_handle<PC>([&](PC* made) { return PCCreate(map().comm, made); });
    detail::call(PCSetType(jacobi.get(), PCJACOBI));
    detail::call(PCSetOperators(jacobi.get(), matrix.mat(), matrix.mat()));
    detail::call(KSPSetPC(ksp.get(), jacobi.get()));
    return true;
  }

  /// Lowers the residual of `load` by `factor`, into `step`. Throws NotConverged unless PETSc
  /// succeeds.
  void iterate(double factor, detail::Effort& counted) {
    using detail::call;
    const detail::Limits kept(ksp.get());
    call(KSPSetTolerances(ksp.get(), factor, kept.absolute, kept.divergence,
                          std::max(counted.most - counted.iterations, 1)));
    effort = &counted;
    first_iteration = counted.iterations;
    KSPConvergedReason reason = attempt();
    if (reason == KSP_DIVERGED_PC_FAILED && gives_way_to_jacobi()) reason = attempt();
    effort = nullptr;
    PetscInt iterations = 0;
    call(KSPGetIterationNumber(ksp.get(), &iterations));
    counted.iterations = first_iteration + static_cast<int>(iterations);
    if (reason > 0) return;
    const std::string what =
        detail::concatenate("solve: PETSc stopped with ", KSPConvergedReasons[reason], " after ",
                            counted.iterations, " iterations; ");
    if (reason == KSP_DIVERGED_ITS)
      throw NotConverged(what + "allow more, or choose another -pc_type");
    throw detail::Singular(what +
                           "the matrix may be singular, or need another -ksp_type or -pc_type");
  }

  /// One solve by PETSc, as a round of Tenon's refinement.
  bool improve(const detail::System& whole, const Vector& b, const Vector& x,
               const detail::Judge& judge, detail::Effort& counted) {
    constexpr double most_gain = 1e-12;
    const double factor = judge(x, b);
    if (factor >= 1) return true;
    detail::set_entries(load.get(),
                        map().to_rows(detail::to_host(whole.exec, b), MPI_MAX, -HUGE_VAL));
    iterate(std::max(factor / 10, most_gain), counted);
    whole.scale(whole.free, detail::on_device(map().to_copies(detail::entries_of(step.get()))), x);
    return judge(x, whole.residual(b, x)) >= 1;
  }
};

PetscSolver::PetscSolver(const Matrix& A, const Dirichlet& constraints,
                         const PetscSolveOptions& options)
    : PetscSolver(GlobalDofs(constraints.space()), A, constraints, options) {}

PetscSolver::PetscSolver(const GlobalDofs& dofs, const Matrix& A, const Constraints& constraints,
                         const PetscSolveOptions& options)
    : state_(std::make_shared<State>(State{dofs, A, constraints, options})) {
  const auto& numbers = dofs.numbers();
  if (detail::data_of(dofs)->ranks.sum(std::count(numbers.begin(), numbers.end(), -1)) > 0)
    detail::fail("PetscSolver: some dofs are left out; give it all, and the constraints");
  detail::require_one_space("PetscSolver", {{"the matrix", detail::space_of(A)},
                                            {"the constraints", constraints.space_name()}});
  state_->set_up();
}

void PetscSolver::refill() const { state_->refill(); }

KSP PetscSolver::ksp() const { return state_->ksp.get(); }

SolveResult PetscSolver::solve(const DofValues& b, const DofValues& u) const {
  const detail::ProfilingRegion region("tenon::PetscSolver::solve");
  const detail::DofMap& map = state_->map();
  map.ranks.together([&] {
    detail::check_arguments("solve", state_->A, b, u, state_->constraints);
    detail::require_columns("solve", state_->constraints, state_->A, b.values);
  });
  if (map.ranks.sum(map.fixed_rows(state_->constraints) != state_->fixed ? 1 : 0) > 0) refill();
  if (map.ranks.sum(detail::fingerprint(state_->constraints.exec(), state_->A.values) !=
                            state_->filled_with
                        ? 1
                        : 0) > 0)
    detail::fail("solve: the matrix has changed with no refill; call refill() after each assembly");

  const detail::SharedDofs shared = detail::shared_dofs(map);
  detail::System system = state_->system(shared);
  const detail::Scaling scaling(system);
  const Vector load = system.copy("load", b.values);
  system.complete(load);
  const Vector x = detail::on_device(map.to_copies(state_->start_from(u.values)));
  const detail::Limits limits(ksp());
  const SolveOptions options{.tolerance = limits.relative,
                             .max_iterations = static_cast<int>(limits.iterations),
                             .progress = state_->options.progress,
                             .refuse_undetermined = state_->options.refuse_undetermined};
  detail::Refinement refinement(system, scaling,
                                [&](auto&&... all) { return state_->improve(system, all...); });
  SolveResult result = refinement.solve(load, x, options);
  if (result.iterations > 0) result.solver = "petsc";
  detail::copy_entries<DefaultMemory, DefaultMemory>(system.exec, u.values.data(), x.data(),
                                                     x.size());
  return result;
}

}  // namespace tenon
