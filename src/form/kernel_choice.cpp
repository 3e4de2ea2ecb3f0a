// Picks closed forms, sum factorisation or basis tables, by cell type, order and hardware.
#include <tenon/form/detail/pipeline.hpp>
#include <tenon/mesh/detail/blocks.hpp>

namespace tenon::detail {

Reads allowed_by(Reads reads) {
  const TermRange term_range = TermRange::of(reads);
  return ((reads & Read::place) != 0 ? Read::varying : reads & Read::cell) |
         (term_range.has_slopes() ? Read::test_gradient | Read::trial_gradient : 0) |
         (term_range.has_test(value_term) ? Read::test_value : 0) |
         (term_range.has_trial(value_term) ? Read::trial_value : 0);
}

KernelChoice choose_kernel(const Pipeline& pipeline, const Integral& integral,
                           const Subdomain& subdomain) {
  const auto choice = [allowed = allowed_by(integral.reads)](Driver driver, Contraction how) {
    return KernelChoice{driver, how, TermRange::of(allowed), allowed};
  };
  const bool is_matrix = integral.rank == 2;
  const Element& test = pipeline.space().element();
  const Element& trial = is_matrix ? pipeline.trial_space().element() : test;
  const Needs needs(integral.inputs);
  const bool has_piola = !test.is_nodal() || !trial.is_nodal() || needs.has_piola_field;
  if (subdomain.facet || has_piola || needs.calls_host)
    return choice(Driver::teams, Contraction::tables);

  const CellBlock& block = pipeline.space().cells()[subdomain.block];
  const bool on_gpu = pipeline.machine.lane_loops;
  const int order = test.order == trial.order ? test.order : 0;
  const int axis_points = pipeline.degree(integral.measure.degree) / 2 + 1;
  const bool fits_thread = block.order == 1 && needs.field_order <= 1 &&
                           std::ssize(integral.inputs) <= most_thread_inputs &&
                           (!is_matrix || integral.width == 1);
  const Driver shared = on_gpu ? Driver::teams : Driver::packs;
  const Driver closed = on_gpu && fits_thread ? Driver::threads : shared;
  // Of the closed forms, teams have only a hexahedron's matrix. That is for the rule of 8 points.
  if (order == 1 && block.type == CellType::tetrahedron && closed != Driver::teams)
    return choice(closed, Contraction::linear);
  const bool has_closed = is_matrix ? axis_points == 2 : closed != Driver::teams;
  if (order == 1 && block.type == CellType::hexahedron && has_closed)
    return choice(closed, Contraction::trilinear);
  if (!is_matrix) return choice(shared, Contraction::tables);
  if (is_affine(block) && (integral.reads & Read::place) == 0)
    return choice(shared, Contraction::reference);

  // A GPU has sum factorisation only for the default rule, since each size is compiled with each
  // integrand. All points of a block must fit in scratch, beside the inputs.
  constexpr int most_input_nodes = 500;
  const double input_nodes = std::ssize(integral.inputs) * std::pow(needs.field_order + 1, 3);
  const bool suits_axes =
      on_gpu ? order > 1 && axis_points == order + 1 && input_nodes <= most_input_nodes
             : order > 0 && axis_points <= most_axis_points;
  return choice(shared,
                is_cube(block.type) && suits_axes ? Contraction::axes : Contraction::tables);
}

std::string label(const KernelChoice& kernel) {
  constexpr std::array drivers{"teams", "threads", "packs"};
  constexpr std::array contractions{"points", "tables", "reference", "linear", "trilinear", "axes"};
  return std::string("tenon::form::") + drivers.at(static_cast<int>(kernel.driver)) +
         "::" + contractions.at(static_cast<int>(kernel.contraction));
}

}  // namespace tenon::detail
