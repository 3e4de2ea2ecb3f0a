#include <tenon/form/detail/kernel_choice.hpp>

namespace tenon::detail {
namespace {

/// The closed form for the work's functions, or else Contraction::tables.
Contraction closed_form(const Work& work) {
  if (!work.is_plain || work.test_order != 1 || work.trial_order != 1) return Contraction::tables;
  if (work.cell == CellType::tetrahedron) return Contraction::linear;
  // That of a hexahedron's matrix is for the rule of 8 points.
  const bool is_trilinear =
      work.cell == CellType::hexahedron && (work.rank == 1 || work.degree / 2 == 1);
  return is_trilinear ? Contraction::trilinear : Contraction::tables;
}

bool suits_axes(const Work& work) {
  if (!work.is_plain || !is_cube(work.cell) || work.test_order != work.trial_order) return false;
  const int points = work.degree / 2 + 1;
  if (!work.lane_loops) return work.test_order > 0 && points <= most_axis_points;
  // A GPU has it only for the default rule, since each size is compiled with each integrand. All
  // points of a block must fit in scratch, beside the inputs.
  constexpr int most_input_nodes = 500;
  const int side = work.input_order + 1;
  return work.test_order > 1 && points == work.test_order + 1 &&
         work.inputs * side * side * side <= most_input_nodes;
}

Driver driver_of(const Work& work) {
  if (!work.is_plain) return Driver::teams;
  if (!work.lane_loops) return Driver::packs;
  const bool fits_registers = work.geometry_order == 1 && work.input_order <= 1 &&
                              work.inputs <= most_thread_inputs &&
                              (work.rank == 1 || work.components == 1);
  return fits_registers && closed_form(work) != Contraction::tables ? Driver::threads
                                                                    : Driver::teams;
}

Contraction contraction_of(const Work& work, Driver driver) {
  const Contraction closed = closed_form(work);
  const bool is_affine = is_simplex(work.cell) && work.geometry_order == 1;
  // Of the closed forms, teams have only a hexahedron's matrix.
  if (driver != Driver::teams ? closed != Contraction::tables
                              : closed == Contraction::trilinear && work.rank == 2) {
    return closed;
  }
  if (work.rank == 1) return Contraction::tables;
  if (work.is_plain && is_affine && (work.reads & Read::place) == 0) return Contraction::reference;
  return suits_axes(work) ? Contraction::axes : Contraction::tables;
}

}  // namespace

Reads allowed_by(Reads reads) {
  const Joins joins = Joins::of(reads);
  return ((reads & Read::place) != 0 ? Read::place | Read::cell : reads & Read::cell) |
         (joins.has_slopes() ? Read::test_gradient | Read::trial_gradient : 0) |
         (joins.has_test(value_term) ? Read::test_value : 0) |
         (joins.has_trial(value_term) ? Read::trial_value : 0);
}

KernelChoice choose_kernel(const Work& work) {
  if (work.rank == 0) return {};
  const Reads allowed = allowed_by(work.reads);
  const Driver driver = driver_of(work);
  return {driver, contraction_of(work, driver), Joins::of(allowed), allowed};
}

std::string label(const KernelChoice& kernel) {
  constexpr std::array drivers{"teams", "threads", "packs"};
  constexpr std::array contractions{"points", "tables", "reference", "linear", "trilinear", "axes"};
  return std::string("tenon::form::") + drivers.at(static_cast<int>(kernel.driver)) +
         "::" + contractions.at(static_cast<int>(kernel.contraction));
}

}  // namespace tenon::detail
