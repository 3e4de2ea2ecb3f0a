// The levels of multigrid, and the cycle through them.
#include <deque>
#include <tenon/solve/detail/multigrid.hpp>

#include "order_one.hpp"

namespace tenon::detail {
namespace multigrid {
namespace {

/// A level with no more dofs is the last.
constexpr int most_dense = 300;
/// The smoother damps the eigenvalues between these multiples of the estimated greatest.
constexpr double damped_from = 0.11;
constexpr double damped_to = 1.1;

bool has_higher_order(const System& system) {
  const auto& fields = system.origin.fields;
  return fields.size() == 1 && fields[0]->element().is_nodal() && fields[0]->element().order > 1;
}

/// Without a node's components, as for several fields, each dof is a node of its own.
DofLayout node_layout(const System& system) {
  const DofLayout layout = system.with_tied();
  return layout.components.count <= most_block ? layout : DofLayout{layout.size(), {}};
}

/// Sets motion m of the `nodes`, or of all if there are none.
void copy_motion(const DefaultExec& exec, const KernelView<const double>& motion,
                 const DofLayout& layout, const KernelView<const int>& nodes, int m,
                 const KernelView<double, 3>& modes) {
  launch_for(
      "tenon::multigrid::copy_motion", range(exec, modes.extent(0)), KOKKOS_LAMBDA(Index k) {
        for (int c = 0; c < modes.extent(1); ++c)
          modes(k, c, m) = motion(layout.dof(nodes.empty() ? static_cast<int>(k) : nodes(k), c));
      });
}

void combine_three(const DefaultExec& exec, const Weights& weights,
                   const KernelView<const double>& r, const KernelView<const double>& x,
                   const KernelView<const double>& product, const KernelView<double>& y) {
  launch_for(
      "tenon::multigrid::relax", range(exec, y.size()), KOKKOS_LAMBDA(Index i) {
        y(i) = weights.of_x * x(i) + (weights.of_y != 0 ? weights.of_y * y(i) : 0) +
               weights.of_residual * (r(i) - product(i));
      });
}

}  // namespace

struct Level {
  /// It has no values on the finest level of a MatrixFree.
  BlockMatrix<float> A;
  NodeBlocks inverse_roots;
  double top = 1;
  /// The products with A in each smoothing.
  int degree = 0;
  /// From the next level, if there is one.
  Prolongator P;
  Aggregates aggregates;
  /// If it is solved as a dense matrix.
  Array<double**> dense;
  /// The load, and two iterates.
  Vector r;
  Vector x;
  Vector y;
};

class Hierarchy {
 public:
  Hierarchy(const System& system, std::vector<Vector> near_null_space)
      : system_(system),
        exec_(system.exec),
        near_null_space_(std::move(near_null_space)),
        finest_(exec_, node_layout(system), system.untied(), system.free) {
    if (has_higher_order(system)) order_one_.emplace(exec_, *system.origin.fields[0]);
  }

  /// `finest` has the graph of the system's own operator.
  void take_values(const Operator& finest, bool is_symmetric, double shift) {
    const ProfilingRegion region("tenon::multigrid::set_up");
    fence(exec_, "tenon::multigrid::release_values");
    for (Level& level : levels_) level.A.values = {};
    BlockMatrix<double> A;
    NodeBlocks modes = first_modes();
    std::size_t depth = 0;
    if (const auto* const matrix = std::get_if<Matrix>(&finest)) {
      A = node_matrix(exec_, *matrix, finest_,
                      levels_.empty() ? node_graph(exec_, *matrix, finest_) : levels_[0].A.graph,
                      shift);
    } else {
      A = below_matrix_free(modes, shift);
      depth = 1;
    }
    while (coarsen(depth, A, is_symmetric, modes)) ++depth;
    fence(exec_, "tenon::multigrid::release_exact_values");
  }

  /// Overwrites the `solution`, which may be the load on all levels but the finest.
  void cycle(std::size_t depth, const Vector& load, const Vector& solution) const {
    const Level& level = levels_[depth];
    const Array<int**> dofs = depth == 0 ? finest_.dofs : Array<int**>();
    Vector x = level.x;
    Vector y = level.y;
    scale_load(exec_, level.inverse_roots, dofs, load, level.r, 1 / centre(level), x);
    if (level.dense.size() > 0) {
      solve_dense(exec_, level.dense, level.r, y, x);
    } else {
      smooth(level, true, x, y);
      if (depth + 1 < levels_.size()) {
        const Vector& coarse = levels_[depth + 1].r;
        step(level, {0, 0, 1}, x, y);
        restrict_to(exec_, level.P, y, coarse);
        cycle(depth + 1, coarse, coarse);
        add_prolonged(exec_, level.P, coarse, x);
        smooth(level, false, x, y);
      }
    }
    unscale_solution(exec_, level.inverse_roots, dofs, x, solution);
  }

 private:
  /// The rigid motions on the first level that is aggregated.
  NodeBlocks first_modes() const {
    const std::vector<Motion> motions = rigid_motions(system_, near_null_space_, false);
    const DofLayout layout = node_layout(system_);
    const Array<int*> nodes = order_one_ ? order_one_->vertices() : Array<int*>();
    const int count = std::min(static_cast<int>(motions.size()), most_block);
    auto modes = allocate<double***>(exec_, "tenon::multigrid::modes",
                                     order_one_ ? nodes.size() : layout.nodes,
                                     layout.components.count, count);
    for (int m = 0; m < count; ++m) copy_motion(exec_, motions[m].values, layout, nodes, m, modes);
    fence(exec_, "tenon::multigrid::release_motions");
    return modes;
  }

  Level& level_at(std::size_t depth, Index dofs) {
    if (depth < levels_.size()) return levels_[depth];
    Level& level = levels_.emplace_back();
    for (Vector* const vector : {&level.r, &level.x, &level.y})
      *vector = allocate<double*>(exec_, "tenon::multigrid::vector", dofs);
    // A product on a coarse level costs little, and one more of them saves whole iterations.
    level.degree = depth > 0 ? 3 : order_one_ ? system_.origin.fields[0]->element().order : 2;
    return level;
  }

  void estimate_top(Level& level) const {
    Kokkos::deep_copy(exec_, level.r, 0);
    level.top =
        top_eigenvalue(exec_, level.x, level.y, [&](const Vector& x, double b, const Vector& y) {
          step(level, {0, b, -1}, x, y);
        });
  }

  void start_prolongator(Level& level, const Graph& graph, int height, int width) const {
    level.P = {{graph, height, width}, transposed(exec_, graph)};
    level.P.matrix.allocate_values(exec_, "prolongator");
  }

  void interpolate_order_one(Level& level, const Roots& roots, const NodeBlocks& modes) {
    if (level.P.matrix.values.size() == 0)
      start_prolongator(level, order_one_->graph(exec_), finest_.components(),
                        finest_.components());
    order_one_->set_values(exec_, roots.lower, level.P, modes);
  }

  BlockMatrix<double> below_matrix_free(const NodeBlocks& modes, double shift) {
    Level& level = level_at(0, static_cast<Index>(finest_.dofs.size()));
    const Roots roots = diagonal_roots(system_, finest_);
    level.inverse_roots = roots.inverse;
    estimate_top(level);
    interpolate_order_one(level, roots, modes);
    const Matrix matrix = order_one_->coarse_matrix(system_);
    const NodeDofs dofs(exec_, {static_cast<int>(modes.extent(0)), {finest_.components()}}, {}, {});
    const Graph graph = levels_.size() > 1 ? levels_[1].A.graph : order_one_->coarse_graph(exec_);
    BlockMatrix<double> A = node_matrix(exec_, matrix, dofs, graph, shift);
    fence(exec_, "tenon::multigrid::release_order_one");
    return A;
  }

  /// Makes a level of A, which it then replaces by the next one's, and so the modes. Returns false
  /// if this level is the last.
  bool coarsen(std::size_t depth, BlockMatrix<double>& A, bool is_symmetric, NodeBlocks& modes) {
    const bool is_new = depth == levels_.size();
    const Index dofs = Index{A.graph.rows()} * A.height;
    Level& level = level_at(depth, dofs);
    const Roots roots = diagonal_roots(exec_, A);
    level.inverse_roots = roots.inverse;
    level.A = scale_matrix(exec_, A, roots.inverse);
    if (dofs <= most_dense) {
      level.dense = dense_inverse_factors(exec_, A, is_symmetric);
      return false;
    }
    estimate_top(level);
    if (depth == 0 && order_one_) {
      interpolate_order_one(level, roots, modes);
    } else {
      scale_modes(exec_, roots.lower, modes);
      if (is_new)
        level.aggregates =
            aggregate(exec_, level.A, modes,
                      std::min(finest_.components(), static_cast<int>(modes.extent(2))), depth > 0);
      if (level.aggregates.reach.num_columns == 0) return false;
      if (is_new)
        start_prolongator(level, level.aggregates.reach, A.height,
                          static_cast<int>(modes.extent(2)));
      modes = smooth_prolongator(exec_, A, level.top, level.aggregates.of, modes, level.P);
    }
    A = galerkin_product(exec_, A, level.P);
    return true;
  }

  /// y = a x + b y + c (r − A x)
  void step(const Level& level, const Weights& weights, const Vector& x, const Vector& y) const {
    if (level.A.values.size() > 0) return relax(exec_, level.A, weights, level.r, x, y);
    const Vector input = system_.make("smoothed");
    const Vector product = system_.spare("product");
    unscale_solution(exec_, level.inverse_roots, finest_.dofs, x, input);
    std::get<MatrixFree>(system_.A).apply(exec_, input, product);
    scale_load(exec_, level.inverse_roots, finest_.dofs, product, input, 1, input);
    combine_three(exec_, weights, level.r, x, input, y);
  }

  static double centre(const Level& level) { return level.top * (damped_to + damped_from) / 2; }

  /// Chebyshev's iteration. From 0, `x` has its first iterate already. The result is in `x`.
  void smooth(const Level& level, bool is_from_zero, Vector& x, Vector& y) const {
    const double radius = level.top * (damped_to - damped_from) / 2;
    if (!is_from_zero) {
      step(level, {1, 0, 1 / centre(level)}, x, y);
      std::swap(x, y);
    }
    double rho = radius / centre(level);
    for (int k = 1; k < level.degree; ++k) {
      const double next = 1 / (2 * centre(level) / radius - rho);
      const double carried = next * std::exchange(rho, next);
      step(level, {1 + carried, is_from_zero && k == 1 ? 0 : -carried, 2 * next / radius}, x, y);
      std::swap(x, y);
    }
  }

  const System& system_;
  DefaultExec exec_;
  std::vector<Vector> near_null_space_;
  NodeDofs finest_;
  std::optional<OrderOne> order_one_;
  std::deque<Level> levels_;
};

}  // namespace multigrid

Multigrid::Multigrid(const System& system, std::vector<Vector> near_null_space)
    : system_(system),
      hierarchy_(std::make_unique<multigrid::Hierarchy>(system, std::move(near_null_space))) {}

Multigrid::~Multigrid() = default;

std::string Multigrid::obstacle(const System& system, const std::vector<Vector>& near_null_space) {
  if (near_null_space.size() > multigrid::most_block)
    return concatenate("its near null space has ", near_null_space.size(),
                       " vectors, and may have ", multigrid::most_block);
  if (std::holds_alternative<MatrixFree>(system.A) && !multigrid::has_higher_order(system))
    return "a matrix-free operator needs an order above 1, and a Dirichlet; assemble a matrix";
  return "";
}

void Multigrid::take_values(const Scaling& scaling, double shift) {
  const auto* const matrix = std::get_if<Matrix>(&system_.A);
  const bool is_scaled = scaling.needs_balancing && matrix != nullptr;
  rows_ = is_scaled ? scaling.rows : Vector();
  columns_ = is_scaled ? scaling.unknowns : Vector();
  hierarchy_->take_values(
      is_scaled ? multigrid::scaled_copy(system_.exec, *matrix, rows_, columns_) : system_.A,
      scaling.is_symmetric, shift);
}

void Multigrid::apply(const Vector& r, const Vector& z) const {
  Kokkos::deep_copy(system_.exec, z, 0);
  if (rows_.size() == 0) return hierarchy_->cycle(0, r, z);
  const Vector load = system_.spare("scaled_load");
  system_.scale(rows_, r, load);
  hierarchy_->cycle(0, load, z);
  system_.scale(columns_, z, z);
}

}  // namespace tenon::detail
