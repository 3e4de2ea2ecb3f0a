#include <tenon/distributed/petsc_solver.hpp>
#include <tenon/solve/detail/system.hpp>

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

/// Whether yᵀAx is xᵀAy to rounding, for two random vectors.
bool is_symmetric(Mat A, Vec x, Vec y, Vec product) {
  constexpr double rounding = 1e-13;
  const auto random = make_handle<PetscRandom>([&](PetscRandom* made) {
    return PetscRandomCreate(PetscObjectComm(reinterpret_cast<PetscObject>(A)), made);
  });
  call(PetscRandomSetType(random.get(), PETSCRANDER48));
  call(PetscRandomSetInterval(random.get(), -1, 1));
  call(VecSetRandom(x, random.get()));
  call(VecSetRandom(y, random.get()));
  double one_way = 0;
  double other_way = 0;
  double lengths[2] = {};
  call(MatMult(A, x, product));
  call(VecDot(y, product, &one_way));
  call(MatMult(A, y, product));
  call(VecDot(x, product, &other_way));
  call(VecNorm(x, NORM_2, &lengths[0]));
  call(VecNorm(product, NORM_2, &lengths[1]));
  return std::abs(one_way - other_way) <= rounding * lengths[0] * lengths[1];
}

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
  std::optional<Dirichlet> on_space;
  PetscSolveOptions options;
  PetscMatrix matrix{dofs, A};
  /// By owned row, as the matrix has them.
  Values fixed = map().fixed_rows(constraints);
  detail::Handle<Vec> load = map().make_vec();
  detail::Handle<Vec> step = map().make_vec();
  detail::Handle<KSP> ksp = {};

  const detail::DofMap& map() const { return *detail::data_of(dofs); }

  static PetscErrorCode report(KSP /*ksp*/, PetscInt iteration, double norm, void* context) {
    auto& state = *static_cast<State*>(context);
    if (iteration == 0) state.first_norm = norm;
    if (iteration > 0) state.options.progress(static_cast<int>(iteration), norm / state.first_norm);
    return 0;
  }
  double first_norm = 1;

  void set_up() {
    using detail::call;
    if (!(options.tolerance >= 0 && options.tolerance < 1))
      detail::fail("PetscSolver: the tolerance is ", options.tolerance, "; it must be from 0 to 1");
    detail::clear_fixed(matrix.mat(), fixed, load.get());
    const bool is_symmetric =
        detail::is_symmetric(matrix.mat(), load.get(), step.get(), map().make_vec().get());
    ksp = detail::make_handle<KSP>([&](KSP* made) { return KSPCreate(map().comm, made); });
    call(KSPSetOperators(ksp.get(), matrix.mat(), matrix.mat()));
    call(KSPSetType(ksp.get(), is_symmetric ? KSPCG : KSPGMRES));
    call(KSPSetTolerances(ksp.get(), options.tolerance, 0, PETSC_DEFAULT, options.max_iterations));
    if (options.progress) call(KSPMonitorSet(ksp.get(), report, this, nullptr));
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

  /// Sets `load` to b − A u on the free rows, from the ranks' own matrices. Returns its norm.
  double set_load(const Vector& b, const Values& u) const {
    const Vector local = residual(constraints.exec(), A, detail::on_device(map().to_copies(u)), b);
    Values rows = map().to_rows(detail::to_host(constraints.exec(), local), MPI_SUM, 0);
    for (std::size_t row = 0; row < rows.size(); ++row)
      rows[row] = fixed[row] != 0 ? 0 : -rows[row];
    detail::set_entries(load.get(), rows);
    double norm = 0;
    detail::call(VecNorm(load.get(), NORM_2, &norm));
    return norm;
  }

  void require_support(double norm) const {
    detail::System system(A, constraints, on_space ? &*on_space : nullptr);
    Values free = map().to_copies(fixed);
    for (double& entry : free) entry = 1 - entry;
    system.free = detail::on_device(free);
    Values unit = map().to_copies(detail::entries_of(load.get()));
    for (double& entry : unit) entry /= norm;
    const detail::SharedDofs shared = detail::shared_dofs(map());
    detail::require_support(system, detail::on_device(unit), &shared);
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

  /// Throws NotConverged unless PETSc succeeds. Returns its iterations.
  int iterate() const {
    using detail::call;
    KSPConvergedReason reason = attempt();
    if (reason == KSP_DIVERGED_PC_FAILED && gives_way_to_jacobi()) reason = attempt();
    PetscInt iterations = 0;
    call(KSPGetIterationNumber(ksp.get(), &iterations));
    if (reason > 0) return static_cast<int>(iterations);
    throw NotConverged(detail::concatenate(
        "solve: PETSc stopped with ", KSPConvergedReasons[reason], " after ", iterations,
        " iterations; ",
        reason == KSP_DIVERGED_ITS
            ? "allow more, or choose another -pc_type"
            : "the matrix may be singular, or need another -ksp_type or -pc_type"));
  }
};

PetscSolver::PetscSolver(const Matrix& A, const Dirichlet& constraints,
                         const PetscSolveOptions& options)
    : PetscSolver(GlobalDofs(constraints.space()), A, constraints, options) {
  state_->on_space = constraints;
}

PetscSolver::PetscSolver(const GlobalDofs& dofs, const Matrix& A, const Constraints& constraints,
                         const PetscSolveOptions& options)
    : state_(std::make_shared<State>(State{dofs, A, constraints, std::nullopt, options})) {
  const auto& numbers = dofs.numbers();
  if (detail::data_of(dofs)->ranks.sum(std::count(numbers.begin(), numbers.end(), -1)) > 0)
    detail::fail("PetscSolver: some dofs are left out; give it all, and the constraints");
  state_->set_up();
}

void PetscSolver::refill() const { state_->refill(); }

KSP PetscSolver::ksp() const { return state_->ksp.get(); }

SolveResult PetscSolver::solve(const Vector& b, const Vector& u) const {
  constexpr double worst_rounding = 1e-3;
  const detail::ProfilingRegion region("tenon::PetscSolver::solve");
  const detail::DofMap& map = state_->map();
  map.ranks.together([&] { detail::check_vectors("solve", state_->A.numRows(), {b, u}); });
  if (map.ranks.sum(map.fixed_rows(state_->constraints) != state_->fixed ? 1 : 0) > 0) refill();

  detail::Values rows = state_->start_from(u);
  const double first = state_->set_load(b, rows);
  if (!std::isfinite(first)) {
    detail::fail("solve: the first residual is ", first,
                 "; scale the problem, or look for a NaN in it");
  }
  SolveResult result;
  if (first > 0) {
    state_->require_support(first);
    result.iterations = state_->iterate();
    const detail::Values step = detail::entries_of(state_->step.get());
    for (std::size_t row = 0; row < rows.size(); ++row)
      rows[row] += state_->fixed[row] != 0 ? 0 : step[row];
    result.residual = state_->set_load(b, rows) / first;
  }
  double tolerance = 0;
  detail::call(KSPGetTolerances(ksp(), &tolerance, nullptr, nullptr, nullptr));
  if (!(result.residual <= std::max(10 * tolerance, worst_rounding))) {
    throw NotConverged(detail::concatenate(
        "solve: PETSc has finished, but the true residual is ", result.residual,
        " of its first value; the matrix is singular to rounding, or has changed with no refill"));
  }
  detail::set_entries(state_->step.get(), rows);
  state_->dofs.scatter(state_->step.get(), u);
  return result;
}

}  // namespace tenon
