// Detects each body's unrestrained rigid modes, checks its load's balance, and projects them out.
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/solve/detail/accuracy.hpp>
#include <tenon/solve/detail/free_motions.hpp>

namespace tenon::detail {
namespace {

/// A force below this part of its own terms is rounding: in one row, and in a sum over many.
constexpr double negligible_in_row = 2e-14;
constexpr double negligible_force = 1e-13;
/// A motion that keeps less of its length, once others are taken from it, is a sum of those.
constexpr double dependent = 1e-8;

/// By fixed row: the sum of its entries, or of their magnitudes, times x at the free dofs.
Vector on_fixed_rows(const System& system, const KernelView<const double>& x, bool of_magnitudes) {
  const KernelView free = system.free;
  return sum_rows(
      system, "reactions", KOKKOS_LAMBDA(Index row, int column, double value) {
        return (1 - free(row)) * free(column) * (of_magnitudes ? fabs(value) : value) * x(column);
      });
}

/// By piece: 1 / √square, or 0 where that root is not above `tolerance` times the floor's.
ByPiece inverse_lengths(ByPiece squares, const ByPiece& floor, double tolerance) {
  for (std::size_t p = 0; p < squares.size(); ++p)
    squares[p] =
        squares[p] > tolerance * tolerance * std::abs(floor[p]) ? 1 / std::sqrt(squares[p]) : 0;
  return squares;
}

/// The diagonal's magnitudes, and 1 for a free row that has none.
Vector positive_weights(const System& system, const KernelView<const double>& diagonal) {
  const KernelView free = system.free;
  return tabulate(
      system, "weights",
      KOKKOS_LAMBDA(Index i) { return diagonal(i) > 0 ? diagonal(i) : free(i); });
}

/// "the piece of the mesh at (0, 0, 0), between (0, 0, 0) and (1, 2, 0),"
std::string describe_piece(const System& system, const std::vector<int>& dofs) {
  const Space* const space = system.space();
  if (space == nullptr) {
    const Index first = system.shared != nullptr
                            ? static_cast<Index>(system.shared->numbers[dofs[0]])
                        : system.origin.ties ? entry_on_host(system.exec, system.untied(), dofs[0])
                                             : dofs[0];
    return concatenate("solve: the piece of the graph with dof ", first);
  }
  const Coordinates coordinates = space->node_coordinates();
  std::string place = concatenate(space->mesh().source(), ": the piece of the mesh at ",
                                  describe_position(coordinates, system.layout.node(dofs[0])));
  if (system.ranks().size > 1) return place;
  const std::vector<double> positions = to_host(system.exec, coordinates);
  std::string corners[2];
  for (int k = 0; k < 3; ++k) {
    std::vector<double> own;
    own.reserve(dofs.size());
    for (const int dof : dofs) own.push_back(positions[Index{3} * system.layout.node(dof) + k]);
    const auto [low, high] = std::minmax_element(own.begin(), own.end());
    corners[0] += concatenate(k == 0 ? "" : ", ", *low);
    corners[1] += concatenate(k == 0 ? "" : ", ", *high);
  }
  return concatenate(place, ", between (", corners[0], ") and (", corners[1], "),");
}

}  // namespace

FreeMotions::FreeMotions(const System& system, const Scaling& scaling, const Pieces& pieces,
                         const std::vector<Vector>& near_null_space,
                         const std::vector<Motion>& others)
    : system_(system),
      pieces_(pieces),
      weights_(positive_weights(system, scaling.diagonal)),
      multipliers_(scaling.multipliers) {
  const ProfilingRegion region("tenon::solve::free_motions");
  std::vector<Motion> candidates = rigid_motions(system, near_null_space, true);
  for (Motion& candidate : candidates) candidate.values = without_tied(system, candidate.values);
  if (scaling.has_multipliers && system.origin.fields.empty())
    candidates.push_back({scaling.multipliers, "nothing sets the level of its pressure"});
  search(candidates);
  if (!others.empty()) search(others);
}

// A motion is free if its force is a sum of the forces of the motions before it. Whatever is taken
// from the force is taken from the motion too, so what is left of the motion then has no force.
void FreeMotions::search(const std::vector<Motion>& candidates) {
  // Each row's force counts against that row's own entries, so that a stiff part hides no soft one.
  const Vector row_sizes = system_.magnitudes(system_.free);
  const Vector product = system_.make("rigid_force");
  struct Resisted {
    Vector motion;
    Vector force;
    /// What the force's rounding is a part of.
    Vector terms;
  };
  std::vector<Resisted> resisted;
  for (const Motion& candidate : candidates) {
    const Vector motion = system_.quotients(candidate.values, system_.free);
    const ByPiece before = pieces_.dots(motion, motion);
    system_.apply(motion, product);
    if (candidate.force.size() > 0) system_.combine(-1, candidate.force, 1, product);
    const Vector force = system_.quotients(product, row_sizes);
    const Vector terms = pieces_.greatest(system_.quotients(system_.magnitudes(motion), row_sizes));
    for (const Resisted& earlier : resisted) {
      const ByPiece along = pieces_.dots(force, earlier.force);
      system_.combine(-1, pieces_.times(along, earlier.force), 1, force);
      system_.combine(-1, pieces_.times(along, earlier.motion), 1, motion);
      system_.combine(1, absolute(system_, pieces_.times(along, earlier.terms)), 1, terms);
    }
    ByPiece factors =
        pieces_.dots(where_above(system_, force, negligible_in_row, terms), system_.free);
    const ByPiece squares = pieces_.dots(force, force);
    ByPiece is_free = inverse_lengths(pieces_.dots(motion, motion), before, dependent);
    for (int p = 0; p < pieces_.size(); ++p) {
      is_free[p] = factors[p] == 0 && is_free[p] > 0 ? 1 : 0;
      factors[p] = factors[p] > 0 && squares[p] > 0 ? 1 / std::sqrt(squares[p]) : 0;
    }
    resisted.push_back({pieces_.times(factors, motion), pieces_.times(factors, force),
                        pieces_.times(factors, terms)});
    if (system_.ranks().sum(std::count(is_free.begin(), is_free.end(), 1)) == 0) continue;
    const ByPiece pulls = pulls_on_supports(pieces_.times(is_free, motion), candidate);
    for (int p = 0; p < pieces_.size(); ++p) is_free[p] = pulls[p] == 0 ? is_free[p] : 0;
    extend(motions_, weights_, pieces_.times(is_free, motion), candidate.freedom);
    if (system_.largest(motions_.back().motion) == 0) motions_.pop_back();
  }
}

// A body on a far softer layer feels no force above its own rounding, but the layer's support does.
// A cavity's pressure is free, though it pushes on the walls.
ByPiece FreeMotions::pulls_on_supports(const Vector& motion, const Motion& candidate) const {
  constexpr double noticeable = 1e-6;
  if (std::holds_alternative<MatrixFree>(system_.A) ||
      system_.dot(absolute(system_, candidate.values), multipliers_) > 0)
    return ByPiece(pieces_.size());
  const Vector reactions = on_fixed_rows(system_, motion, false);
  if (candidate.force.size() > 0) system_.combine(-1, candidate.force, 1, reactions);
  const Vector terms = on_fixed_rows(system_, pieces_.greatest(absolute(system_, motion)), true);
  const Vector pulled = where_above(system_, reactions, noticeable, terms);
  // Only the fixed rows that the motion reaches have terms.
  system_.scale(where_above(system_, terms, 0, terms), pulled, pulled);
  return pieces_.dots(system_.magnitudes(pulled), system_.free);
}

void FreeMotions::extend(std::vector<Free>& basis, const Vector& weights, const Vector& motion,
                         const std::string& freedom) const {
  const Vector own = system_.copy("motion", motion);
  const Vector force = system_.spare("weighted_motion");
  system_.scale(weights, own, force);
  const ByPiece before = pieces_.dots(own, force);
  remove(basis, own);
  system_.scale(weights, own, force);
  const ByPiece factors = inverse_lengths(pieces_.dots(own, force), before, dependent);
  basis.push_back({pieces_.times(factors, own), pieces_.times(factors, force), freedom});
}

void FreeMotions::remove(const std::vector<Free>& basis, const Vector& x) const {
  for (const Free& each : basis) {
    const Vector part = pieces_.times(pieces_.dots(each.force, x), each.motion);
    system_.scale(system_.free, part, part);
    system_.combine(-1, part, 1, x);
  }
}

int FreeMotions::count() const {
  int count = 0;
  for (const Free& each : motions_) {
    for (const double length : pieces_.dots(each.motion, each.force)) count += length > 0 ? 1 : 0;
  }
  return count;
}

void FreeMotions::balance(const Vector& r) const {
  for (const Free& each : motions_)
    system_.combine(-1, pieces_.times(pieces_.dots(each.motion, r), each.force), 1, r);
}

void FreeMotions::hold(const Vector& x) const { remove(motions_, x); }

void FreeMotions::centre(const Vector& x) const {
  const Vector volumes = dof_volumes(system_);
  system_.scale(system_.free, volumes, volumes);
  std::vector<Free> basis;
  for (const Free& each : motions_) extend(basis, volumes, each.motion, each.freedom);
  remove(basis, x);
}

void FreeMotions::fail_loose(int piece, const std::string& trouble) const {
  throw NotConverged(describe_piece(system_, pieces_.dofs(piece)) + trouble);
}

bool FreeMotions::set_aside_unloaded(const Vector& loaded, bool refuse) const {
  const ByPiece loads = pieces_.dots(loaded, loaded);
  ByPiece kept(pieces_.size(), 1);
  int left = 0;
  for (const Free& each : motions_) {
    const ByPiece lengths = pieces_.dots(each.motion, each.force);
    system_.ranks().together<NotConverged>([&] {
      for (int piece = 0; piece < pieces_.size(); ++piece) {
        if (lengths[piece] == 0) continue;
        if (loads[piece] == 0 && refuse) {
          fail_loose(piece, " has no load, and " + each.freedom +
                                ", so its value is undetermined; fix more of it or, if it touches "
                                "the rest, the mesh was likely not merged: merge the nodes where "
                                "they meet");
        }
        kept[piece] = loads[piece] > 0 ? 1 : 0;
        left |= loads[piece] > 0 ? 1 : 0;
      }
    });
  }
  if (!empty()) system_.combine(1, pieces_.times(kept, system_.free), 0, system_.free);
  return system_.ranks().sum(left) > 0;
}

void FreeMotions::require_balance(const Vector& r, const Vector& load, const Vector& terms) const {
  // Typed digits, or coordinates in single precision, leave this much of a load that should
  // balance.
  constexpr double balanced = 1e-6;
  const double slack = system_.origin.ties ? data_of(*system_.origin.ties).slack : 0;
  const Vector loads = absolute(system_, load);
  // The motions are rounded too, so any row's terms may show in a net force.
  const double unit = system_.largest(terms);
  const Vector scaled = system_.make("terms");
  if (unit > 0) system_.combine(1 / unit, terms, 0, scaled);
  const ByPiece squares = pieces_.dots(system_.quotients(scaled, weights_), scaled);
  for (const Free& each : motions_) {
    const ByPiece net = pieces_.dots(each.motion, r);
    const ByPiece gross = pieces_.dots(absolute(system_, each.motion), loads);
    const ByPiece widest =
        slack > 0 ? pieces_.dots(pieces_.greatest(absolute(system_, each.motion)), loads) : gross;
    system_.ranks().together<NotConverged>([&] {
      for (int piece = 0; piece < pieces_.size(); ++piece) {
        const double rounding = negligible_force * unit * std::sqrt(squares[piece]);
        if (std::abs(net[piece]) <= balanced * gross[piece] + slack * widest[piece] + rounding)
          continue;
        const double part = std::abs(net[piece]) / gross[piece];
        fail_loose(piece,
                   concatenate(" has a load that does not balance",
                               part < 0.5 ? concatenate(", by ", part, " of its size") : "",
                               ", but ", each.freedom,
                               "; balance the load, fix more of it, join it to the rest, or look "
                               "for a stiffness that is 0 or tiny"));
      }
    });
  }
}

}  // namespace tenon::detail
