// Picks a Krylov method and preconditioner, or LU, and falls back if one is slow or breaks down.
#include <tenon/solve/detail/free_motions.hpp>
#include <tenon/solve/detail/method_choice.hpp>

namespace tenon::detail {
namespace {

/// Up to this many nonzeros, the direct solver is about as quick as any.
constexpr Index small_system = 50'000;
/// No method gives way to another for being slow before this many iterations.
constexpr int patience = 100;
/// Multigrid that takes more on a matrix with no symmetry is not helping.
constexpr int most_unsymmetric_cycles = 300;
/// A method that asks for a new start this often in a row has broken down.
constexpr int most_new_starts = 4;

// Rough seconds, to weigh iterating on against factoring. Only their ratios matter.
constexpr double per_flop = 1.4e-10;
constexpr double ordering_per_nonzero = 3e-7;
constexpr double product_per_nonzero = runs_on_host<DefaultExec> ? 1e-9 : 1e-11;
constexpr double launches_per_product = runs_on_host<DefaultExec> ? 1e-6 : 5e-5;

/// Ends an iteration whose method has been changed.
struct Changed {};

const char* solver_name(Method method) {
  return method == Method::conjugate_gradient ? "cg"
         : method == Method::minres           ? "minres"
                                              : "gmres";
}

const char* solver_name(Preconditioner kind) {
  return kind == Preconditioner::block_jacobi   ? "block-jacobi"
         : kind == Preconditioner::gauss_seidel ? "gauss-seidel"
                                                : "jacobi";
}

void check_options(const System& system, const SolveOptions& options) {
  if (!(options.tolerance >= 0) || options.restart < 1) {
    fail("solve: the tolerance is ", options.tolerance, " and the restart ", options.restart,
         "; they must be at least 0 and 1");
  }
  for (const Vector& vector : options.near_null_space) {
    check_vectors("solve: the near null space", system.with_tied().size(), {vector});
    if (!std::isfinite(ordered_dot(system.exec, vector, vector)))
      fail("solve: the vector '", vector.label(), "' of the near null space is not finite");
  }
  if (options.preconditioner == Preconditioner::multigrid) {
    const std::string obstacle = Multigrid::obstacle(system, options.near_null_space);
    if (!obstacle.empty()) fail("solve: multigrid cannot take this system: ", obstacle);
  }
  if (options.method != Method::direct) return;
  if (!has_direct_solver)
    fail("solve: this build has no direct solver; configure Tenon with TENON_WITH_SUPERLU");
  if (std::holds_alternative<MatrixFree>(system.A))
    fail("solve: the direct solver needs a matrix; assemble one");
  if (options.preconditioner != Preconditioner::automatic)
    fail("solve: the direct solver takes no preconditioner");
}

}  // namespace

MethodChoice::MethodChoice(const System& system, SolveOptions options, MethodChoice* original)
    : system_(system),
      options_(std::move(options)),
      owner_of_factors_(original != nullptr ? *original : *this) {
  check_options(system, options_);
}

bool MethodChoice::suits_multigrid() const {
  const auto& fields = system_.origin.fields;
  return !scaling_->has_multipliers &&
         Multigrid::obstacle(system_, options_.near_null_space).empty() &&
         std::all_of(fields.begin(), fields.end(),
                     [](const auto& field) { return field->element().is_nodal(); });
}

bool MethodChoice::may_factor() const {
  return has_direct_solver && std::holds_alternative<Matrix>(system_.A) &&
         options_.method == Method::automatic &&
         options_.preconditioner == Preconditioner::automatic;
}

void MethodChoice::enter(Stage stage) {
  stage_ = stage;
  precondition_ = {};
  has_tried_simple_ |= stage == Stage::simple;
  ++changes_;
  const bool has_jacobi = options_.preconditioner == Preconditioner::jacobi ||
                          options_.preconditioner == Preconditioner::automatic;
  method_ = is_direct()                                 ? Method::direct
            : options_.method != Method::automatic      ? options_.method
            : !scaling_->is_symmetric                   ? Method::gmres
            : scaling_->has_zero_diagonal && has_jacobi ? Method::minres
                                                        : Method::conjugate_gradient;
}

void MethodChoice::choose_first_stage() {
  has_tried_simple_ = false;
  if (options_.method == Method::direct) return enter(Stage::direct);
  if (options_.preconditioner != Preconditioner::automatic)
    return enter(options_.preconditioner == Preconditioner::multigrid ? Stage::multigrid
                                                                      : Stage::simple);
  // Values that needed the factors are likely to be followed by more of their kind.
  const bool has_factored = owner_of_factors_.is_direct() && owner_of_factors_.direct_;
  if (may_factor() && (has_factored || std::get<Matrix>(system_.A).nnz() <= small_system) &&
      owner_of_factors_.factors_fit())
    return enter(Stage::direct);
  enter(suits_multigrid() ? Stage::multigrid : Stage::simple);
}

void MethodChoice::take_values(const Scaling& scaling) {
  scaling_ = &scaling;
  precondition_ = {};
  factored_.reset();
  method_ = Method::automatic;
}

void MethodChoice::notice_free_dofs() {
  const std::uint64_t now = fingerprint(system_.exec, system_.free);
  if (std::exchange(free_dofs_, now) == now) return;
  multigrid_.reset();
  direct_.reset();
  take_values(*scaling_);
}

// What a singular matrix leaves of a pivot is rounding, of any sign. This keeps all clear of that.
double MethodChoice::shift() const { return system_.motions || has_gauge(system_) ? 1e-11 : 0; }

bool MethodChoice::factors_fit() {
  if constexpr (has_direct_solver) {
    notice_free_dofs();
    const double limit = DirectSolver::entry_bytes * DirectSolver::most_entries;
    const double most =
        options_.method == Method::direct ? limit : std::min(options_.max_factor_bytes, limit);
    const Index nonzeros = std::get<Matrix>(system_.A).nnz();
    if (nonzeros > DirectSolver::most_nonzeros || DirectSolver::entry_bytes * nonzeros > most)
      return false;
    if (!direct_) direct_ = std::make_shared<DirectSolver>(system_, most);
    return direct_->bytes() <= most;
  }
  return false;
}

const DirectSolver& MethodChoice::factors(bool searches_pivots, double shift) {
  if (!factors_fit()) {
    fail("solve: the matrix is too large for the direct solver, which takes ",
         DirectSolver::most_nonzeros, " nonzeros, and factors of ", DirectSolver::most_entries,
         " entries; choose an iterative method");
  }
  if constexpr (has_direct_solver) {
    if (!factored_ || (searches_pivots && !*factored_)) {
      factored_.reset();
      direct_->take_values(*scaling_, shift, searches_pivots);
      factored_ = searches_pivots;
    }
  }
  return *direct_;
}

Precondition MethodChoice::make_precondition() {
  if (stage_ == Stage::simple) {
    const Preconditioner kind = options_.preconditioner == Preconditioner::automatic
                                    ? Preconditioner::jacobi
                                    : options_.preconditioner;
    return kind == Preconditioner::jacobi &&
                   (scaling_->has_zero_diagonal || method_ == Method::minres)
               ? positive_jacobi(system_, *scaling_)
               : make_preconditioner(system_, kind);
  }
  if (stage_ == Stage::multigrid) {
    if (scaling_->has_zero_diagonal)
      fail(
          "solve: multigrid cannot take a 0 on the diagonal, as in a saddle point; leave the "
          "preconditioner automatic");
    has_old_aggregates_ = multigrid_ != nullptr;
    const auto own = multigrid_ ? std::move(multigrid_)
                                : std::make_shared<Multigrid>(system_, options_.near_null_space);
    own->take_values(*scaling_, shift());
    multigrid_ = own;
    return [own](const Vector& r, const Vector& z) { own->apply(r, z); };
  }
  multigrid_.reset();
  const DirectSolver& direct =
      owner_of_factors_.factors(stage_ == Stage::searching_pivots, shift());
  return [&direct, is_transposed = &owner_of_factors_ != this](const Vector& r, const Vector& z) {
    if constexpr (has_direct_solver) direct.apply(r, z, is_transposed);
  };
}

bool MethodChoice::run(const Vector& b, const Vector& x, const Judge& judge, Effort& effort) {
  if (!precondition_) precondition_ = make_precondition();
  const Precondition precondition = [this, own = precondition_](const Vector& r, const Vector& z) {
    own(r, z);
    if (system_.motions) system_.motions->hold(z);
  };
  const Task task{system_, precondition, b, x, judge, effort};
  if (method_ == Method::direct) return correct_repeatedly(task);
  if (method_ == Method::conjugate_gradient) return conjugate_gradient(task);
  if (method_ == Method::minres) return minres(task);
  return gmres(task, scaling_->rows, options_.restart);
}

bool MethodChoice::recover(bool is_indefinite) {
  const bool picks_preconditioner = options_.preconditioner == Preconditioner::automatic;
  if (method_ == Method::direct) {
    method_ = Method::gmres;
  } else if (is_indefinite && options_.method == Method::automatic) {
    const bool has_jacobi =
        stage_ == Stage::simple &&
        (picks_preconditioner || options_.preconditioner == Preconditioner::jacobi);
    method_ = has_jacobi || stage_ == Stage::multigrid ? Method::minres : Method::gmres;
    if (has_jacobi) precondition_ = {};
  } else if (stage_ == Stage::direct) {
    enter(Stage::searching_pivots);
  } else if (picks_preconditioner && options_.method != Method::direct && !has_tried_simple_) {
    enter(Stage::simple);
  } else if (!is_direct() && may_factor() && owner_of_factors_.factors_fit() &&
             !owner_of_factors_.factored_) {
    enter(Stage::direct);
  } else {
    return false;
  }
  ++changes_;
  new_starts_ = 0;
  return true;
}

// It factors once the iterations have cost as much as that would, so it loses at most a factor
// of 2.
bool MethodChoice::switch_if_slow(int iterations, int most) {
  if (iterations < patience) return false;
  if (is_direct())
    throw Breakdown(
        "solve: the direct solver's factors are too rough to refine; the matrix may be singular");
  if (stage_ == Stage::multigrid && has_old_aggregates_) {
    multigrid_.reset();
    enter(Stage::multigrid);
    return true;
  }
  if (may_factor() && !owner_of_factors_.factored_) {
    const auto nonzeros = static_cast<double>(std::get<Matrix>(system_.A).nnz());
    const double products =
        (stage_ == Stage::multigrid ? 4 : 1.5) + (method_ == Method::gmres ? 3 : 0);
    const double spent =
        2 * iterations > most
            ? HUGE_VAL
            : iterations * products * (product_per_nonzero * nonzeros + launches_per_product);
    if constexpr (has_direct_solver) {
      if (spent >= ordering_per_nonzero * nonzeros && owner_of_factors_.factors_fit() &&
          spent >= per_flop * owner_of_factors_.direct_->flops()) {
        enter(Stage::direct);
        return true;
      }
    }
  }
  if (stage_ != Stage::multigrid || scaling_->is_symmetric ||
      iterations < most_unsymmetric_cycles || options_.preconditioner != Preconditioner::automatic)
    return false;
  enter(Stage::simple);
  return true;
}

bool MethodChoice::operator()(const Vector& b, const Vector& x, const Judge& judge,
                              Effort& effort) {
  notice_free_dofs();
  if (method_ == Method::automatic) choose_first_stage();
  // The rounds of one solve count together, so that many short ones also lead to the factors.
  for (int first = is_direct() ? effort.iterations : 0;; first = effort.iterations) {
    const int changes = changes_;
    const auto watched = [&](const Vector& iterate, const Vector& r) {
      const double factor = judge(iterate, r);
      if (!(factor >= 1) && effort.iterations < effort.most &&
          (changes != changes_ || switch_if_slow(effort.iterations - first, effort.most)))
        throw Changed();
      return factor;
    };
    try {
      const bool is_content = run(b, x, watched, effort);
      new_starts_ = is_content ? 0 : new_starts_ + 1;
      if (new_starts_ < most_new_starts || !recover(false)) return is_content;
    } catch (const Changed&) {
      new_starts_ = 0;
    } catch (const Breakdown& failure) {
      if (!recover(dynamic_cast<const Indefinite*>(&failure) != nullptr))
        throw NotConverged(failure.what() + advice());
    } catch (const Spent& failure) {
      throw NotConverged(failure.what() + advice());
    }
    Kokkos::deep_copy(system_.exec, x, 0);
  }
}

std::string MethodChoice::advice() const {
  if (is_direct() || owner_of_factors_.factored_) return "";
  if (options_.method != Method::automatic || options_.preconditioner != Preconditioner::automatic)
    return "; or leave the method and the preconditioner automatic";
  if (std::holds_alternative<MatrixFree>(system_.A))
    return "; or assemble a matrix, which has more solvers";
  if (!has_direct_solver)
    return "; or configure Tenon with TENON_WITH_SUPERLU, for a direct solver";
  return "; or ask for the direct solver, which then takes the memory that it needs";
}

std::string MethodChoice::name() const {
  if (is_direct()) return "direct";
  return concatenate(
      solver_name(method_), '+',
      stage_ == Stage::multigrid ? "multigrid" : solver_name(options_.preconditioner));
}

}  // namespace tenon::detail
