// Computes the scale of each unknown and each equation, against which errors and residuals count.
#include <tenon/solve/detail/accuracy.hpp>

namespace tenon::detail {
namespace {

/// By dof: the greatest of `sign` times x among one component of its piece.
Vector extreme(const System& system, const Pieces& pieces, const KernelView<const double>& x,
               int component, double sign) {
  const DofLayout dofs = system.layout;
  return pieces.greatest(tabulate(
      system, "component", KOKKOS_LAMBDA(Index i) {
        return dofs.component(static_cast<int>(i)) == component ? sign * x(i) : -HUGE_VAL;
      }));
}

/// By dof: the widest range of any component in its piece.
Vector ranges(const System& system, const Pieces& pieces, const Vector& x) {
  Vector widest = system.make("ranges");
  for (int c = 0; c < system.layout.components.count; ++c) {
    const Vector array =
        system.sum(extreme(system, pieces, x, c, 1), extreme(system, pieces, x, c, -1));
    const KernelView own = array;
    const KernelView before = widest;
    widest = tabulate(
        system, "ranges", KOKKOS_LAMBDA(Index i) { return max(before(i), own(i)); });
  }
  return widest;
}

Vector lesser(const System& system, const KernelView<const double>& x,
              const KernelView<const double>& y) {
  return tabulate(
      system, "lesser", KOKKOS_LAMBDA(Index i) { return min(x(i), y(i)); });
}

/// Each magnitude, but no more than its row's other terms account for. A penalty's row then says
/// nothing of how large the rest is.
Vector shared_magnitudes(const System& system, const Scaling& scaling, const Vector& magnitudes) {
  if (std::holds_alternative<MatrixFree>(system.A)) return magnitudes;
  const KernelView x = magnitudes;
  const Vector others = sum_rows(
      system, "other_terms", KOKKOS_LAMBDA(Index row, int column, double value) {
        return column == row ? 0 : fabs(value) * x(column);
      });
  return lesser(system, magnitudes, system.quotients(others, scaling.diagonal));
}

/// 1 at the free dofs of a component, or of all for -1, that are no multipliers.
Vector field_members(const System& system, const Scaling& scaling, int component) {
  const DofLayout dofs = system.layout;
  const KernelView free = system.free;
  const KernelView multipliers = scaling.multipliers;
  return tabulate(
      system, "members", KOKKOS_LAMBDA(Index i) {
        return multipliers(i) == 0 &&
                       (component < 0 || dofs.component(static_cast<int>(i)) == component)
                   ? free(i)
                   : 0;
      });
}

/// `sizes`, with the members raised to `share` of the floor. None is left so small that its terms
/// would underflow.
Vector raise_to(const System& system, const Scaling& scaling, const KernelView<const double>& sizes,
                const KernelView<const double>& members, double share,
                const KernelView<const double>& floor) {
  constexpr double least = 64 * std::numeric_limits<double>::min();
  const KernelView diagonal = scaling.diagonal;
  return tabulate(
      system, "sizes", KOKKOS_LAMBDA(Index i) {
        if (members(i) == 0 || diagonal(i) == 0 || (sizes(i) == 0 && floor(i) == 0))
          return sizes(i);
        return max(max(sizes(i), share * floor(i)), least / min(diagonal(i), 1.0));
      });
}

}  // namespace

Vector absolute(const System& system, const Vector& x, const Vector& y) {
  const KernelView one = x;
  const KernelView other = y;
  return tabulate(
      system, "absolute",
      KOKKOS_LAMBDA(Index i) { return fabs(one(i)) + (other.empty() ? 0 : fabs(other(i))); });
}

Vector Accuracy::raised(const Vector& x, double share, bool by_component) const {
  const Vector own = absolute(system_, x);
  const Vector shared =
      system_.quotients(shared_magnitudes(system_, scaling_, own), scaling_.unknowns);
  const auto floor_among = [&](const Vector& members) {
    const Vector part = system_.make("members");
    system_.scale(members, own, part);
    const Vector plain = pieces_.greatest(part);
    system_.scale(members, shared, part);
    system_.scale(scaling_.unknowns, pieces_.greatest(part), part);
    return lesser(system_, plain, part);
  };
  const Vector everywhere = floor_among(system_.free);
  const int components = by_component ? system_.layout.components.count : 1;
  if (components == 1 && !scaling_.has_multipliers)
    return raise_to(system_, scaling_, own, system_.free, share, everywhere);
  // A field that is 0 but for rounding takes this part of the others' size.
  constexpr double of_other_fields = 1e-6;
  Vector result =
      raise_to(system_, scaling_, own, system_.free, share * of_other_fields, everywhere);
  for (int c = 0; c < components; ++c) {
    const Vector members = field_members(system_, scaling_, components > 1 ? c : -1);
    result = raise_to(system_, scaling_, result, members, share, floor_among(members));
  }
  if (!scaling_.has_multipliers) return result;
  return raise_to(system_, scaling_, result, scaling_.multipliers, share,
                  floor_among(scaling_.multipliers));
}

Vector Accuracy::sizes(const Vector& x) const { return raised(x, 1, false); }

Vector Accuracy::terms(const Vector& x, const Vector& b) const {
  // Coupling that goes one way says nothing of units, so there a small unknown may well matter.
  return absolute(system_, system_.magnitudes(raised(x, scaling_.is_symmetric ? 1 : 1e-6, true)),
                  b);
}

Vector Accuracy::rough_terms(const Vector& x, const Vector& b) const {
  return absolute(system_, system_.magnitudes(raised(x, 1, true)), b);
}

Vector Accuracy::given_terms(const Vector& x, const Vector& b) const {
  const KernelView values = x;
  const KernelView free = system_.free;
  const Vector fixed = tabulate(
      system_, "fixed_values", KOKKOS_LAMBDA(Index i) { return free(i) != 0 ? 0 : values(i); });
  if (std::holds_alternative<Matrix>(system_.A))
    return absolute(system_, system_.magnitudes(fixed), b);
  const Vector product = system_.make("product");
  system_.apply(fixed, product);
  return absolute(system_, product, b);
}

double Accuracy::significant_part(const Vector& x, const Vector& start) const {
  const Vector change = system_.copy("change", x);
  system_.combine(-1, start, 1, change);
  const Vector moved_array =
      pieces_.greatest(absolute(system_, system_.quotients(change, sizes(x))));
  const Vector range_array = ranges(system_, pieces_, x);
  const Vector largest_array = pieces_.greatest(absolute(system_, x));
  const KernelView moved = moved_array;
  const KernelView range = range_array;
  const KernelView most = largest_array;
  const KernelView free = system_.free;
  const Vector inverses = tabulate(
      system_, "significant_part", KOKKOS_LAMBDA(Index i) {
        return free(i) != 0 && most(i) > 0 ? 1 / min(moved(i), range(i) / most(i)) : 0;
      });
  return 1 / std::max(system_.largest(inverses), 1.0);
}

Vector Accuracy::disturbance(const Vector& x, const Vector& row_terms) const {
  // What is this near 0 may not have been solved for yet, and is all pushed one way.
  constexpr double undecided = 0.01;
  const Vector size_array = sizes(x);
  const Vector noise_array = system_.scrambled(3);
  const Vector diagonal_array = system_.diagonal();
  const Vector product_array = system_.make("product");
  // A saddle point's constraints get a load that they can meet, since its pressure may float.
  if (scaling_.has_zero_diagonal) {
    const Vector motion = system_.scrambled(4);
    for (const Vector& factor : {size_array, system_.free}) system_.scale(factor, motion, motion);
    system_.apply(motion, product_array);
  }
  const KernelView values = x;
  const KernelView own_sizes = size_array;
  const KernelView noise = noise_array;
  const KernelView diagonal = diagonal_array;
  const KernelView product = product_array;
  const KernelView magnitudes = row_terms;
  const KernelView free = system_.free;
  return tabulate(
      system_, "disturbance", KOKKOS_LAMBDA(Index i) {
        if (free(i) == 0 || diagonal(i) == 0) return free(i) * 4 * product(i);
        const double way =
            copysign(1.0, values(i) + undecided * own_sizes(i)) * copysign(1.0, diagonal(i));
        return way * (1 + noise(i)) * magnitudes(i);
      });
}

Vector Accuracy::sizes_with_loads(const Vector& x, const Vector& b) const {
  constexpr double cancelled = 1e-6;
  const Vector alone = system_.quotients(given_terms(x, b), scaling_.diagonal);
  system_.combine(0, x, cancelled, alone);
  return sizes(absolute(system_, x, alone));
}

}  // namespace tenon::detail
