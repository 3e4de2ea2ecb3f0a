// From one launch of a pipeline to its Pass, and on to a driver.
#include <tenon/form/detail/make_integrals.hpp>
#include <tenon/mesh/detail/blocks.hpp>

#include "drivers.hpp"

namespace tenon::detail {
namespace {

/// Gives a source its place after the `gathered` values so far.
Source placed(Source source, int& gathered) {
  source.first = std::exchange(gathered, gathered + source.size() * source.width);
  return source;
}

/// All that a Point holds, as the entries of a value.
struct PointAsEntries {
  template <class At>
  KOKKOS_FUNCTION Mat3 operator()(const At& /*at*/, const Point& p) const {
    return {{p.x(), p.normal(), {{p.cell_size(), 1.0 * p.group(), 1.0 * p.cell()}}}};
  }
};

}  // namespace

Basis Pipeline::basis_of(const Launch& launch, const Space& space, int side) {
  const Piece& piece = launch.piece.side(side);
  const Rule& own = side == 0 ? launch.rule : rule(launch.integral.measure, piece);
  const DofLayout dofs = data_of(space.restriction()).local_dofs(piece.block);
  Basis basis{own.basis(space, piece.block), {}, Mapping::nodal, side, dofs};
  if (space.element().is_nodal()) return basis;
  basis.columns = data_of(space).vector_blocks[piece.block].columns;
  basis.mapping = space.element().family == Family::raviart_thomas ? Mapping::contravariant
                                                                   : Mapping::covariant;
  return basis;
}

Cells Pipeline::cells_of(const Launch& launch, int side, bool is_bent, int& gathered) {
  const Piece& piece = launch.piece.side(side);
  const Rule& own = side == 0 ? launch.rule : rule(launch.integral.measure, piece);
  const CellBlock& block = test_.cells()[piece.block];
  const KernelView<const double, 2> all = test_.mesh().coordinates();
  const Source coordinates{.basis = {own.geometry, {}, Mapping::nodal, side, {block.width(), {3}}},
                           .nodes = block.nodes,
                           .values = all.reshape(all.size()),
                           .node_stride = 3,
                           .component_stride = 1,
                           .width = 3};
  Cells cells{
      Items(piece, launch.first), placed(coordinates, gathered), {}, num_vertices(block.type)};
  if (is_bent && !is_affine(block)) cells.bending = own.bending(block);
  return cells;
}

Source Pipeline::source_of(const Launch& launch, const FieldInput& input) {
  const Space& space = input.field.space;
  const int block = launch.piece.side(input.side).block;
  const DofLayout dofs = data_of(space.restriction()).dofs;
  const bool is_nodal = space.element().is_nodal();
  // The highest order at which a gradient is the same in all of a cell.
  const int flat_order = is_affine(test_.cells()[block]) ? 1 : 0;
  const auto varies = [&](int order) {
    return is_nodal && space.element().order <= order ? Read::cell : Read::place;
  };
  return {.basis = basis_of(launch, space, input.side),
          .nodes = data_of(space).numbering.nodes[block],
          .values = input.field.values,
          .node_stride = dofs.node_stride(),
          .component_stride = dofs.component_stride(),
          .width = is_nodal && !input.field.is_scalar ? 3 : 1,
          .value_varies = varies(0),
          .gradient_varies = varies(flat_order)};
}

Pass Pipeline::pass_of(const Launch& launch, std::vector<Source>& sources) {
  const Integral& integral = launch.integral;
  const Piece& piece = launch.piece;
  Pass pass{.kernel = launch.kernel,
            .items = static_cast<int>(launch.out.extent(0)),
            .points = launch.rule.size(),
            .dim = test_.mesh().dim(),
            .is_affine = is_affine(test_.cells()[piece.block]),
            .has_outside = piece.outside != nullptr,
            .rule = launch.rule.points,
            .normals = launch.rule.normals,
            .nudged_rows = launch.rule.nudged_rows,
            .labels = labels(integral.measure, piece),
            .faults = {errors_, test_.cells(), static_cast<std::size_t>(piece.block)},
            .surprises = launch.surprises,
            .out = launch.out};
  if (integral.rank > 0) pass.test = basis_of(launch, test_, integral.measure.test_side);
  if (integral.rank > 1) pass.trial = basis_of(launch, trial_, integral.measure.trial_side);
  const bool is_bent =
      !pass.test.is_nodal() || !pass.trial.is_nodal() || Needs(integral.inputs).has_piola_field;
  const CellBlock& block = test_.cells()[piece.block];
  pass.has_modes = block.type == CellType::hexahedron && block.order == 1 && !piece.facet &&
                   pass.nudged_rows == 0 && !is_bent;
  for (int side = 0; side < (pass.has_outside ? 2 : 1); ++side)
    pass.sides[side] = cells_of(launch, side, is_bent, pass.gathered);
  for (const Input& input : integral.inputs) {
    const auto* const field = std::get_if<FieldInput>(&input);
    sources.push_back(field != nullptr ? placed(source_of(launch, *field), pass.gathered)
                                       : Source());
  }
  const int order = test_.element().order;
  if (pass.kernel.contraction == Contraction::reference)
    pass.integrals = launch.rule.integrals(order, trial_.element().order);
  if (pass.kernel.contraction == Contraction::axes) pass.axes = launch.rule.axes(order);
  if (pass.kernel.driver != Driver::packs) pass.team = plan_team(pass, integral.rank, machine);
  return pass;
}

Array<double*> Pipeline::call_host(const Launch& launch, const HostFunction& function) {
  constexpr int entries = 10;
  Integral places = integral_of_values<true>(PointAsEntries());
  places.measure = launch.integral.measure;
  const auto array = allocate<double***>(exec_, "tenon::form::host_points", launch.out.extent(0),
                                         launch.rule.size(), entries);
  run_at_once({places, launch.piece, launch.rule, {}, launch.first, array});
  // Faults so far come first: a tangled cell has no normal to offer, and a throw must leave none
  // behind.
  finish();
  const std::vector<double> all = to_host(exec_, array);
  std::vector<double> results;
  for (auto at = all.begin(); at != all.end(); at += entries) {
    results.push_back(function(Point({{at[0], at[1], at[2]}}, {{at[3], at[4], at[5]}}, at[6],
                                     static_cast<int>(at[7]), static_cast<int>(at[8]))));
  }
  return to_device<double*>(exec_, "tenon::form::host_values", results, results.size());
}

void Pipeline::run_at_once(const Launch& launch) {
  const Integral& integral = launch.integral;
  std::vector<Source> sources;
  const Pass pass = pass_of(launch, sources);
  std::vector<Array<double*>> host_values;
  for (std::size_t k = 0; k < sources.size(); ++k) {
    if (Needs({&integral.inputs[k], 1}).calls_host)
      sources[k].values =
          host_values.emplace_back(call_host(launch, std::get<HostFunction>(integral.inputs[k])));
  }
#ifdef TENON_HAS_GPU
  integral.launch(exec_, pass, sources);
#else
  if (pass.kernel.driver == Driver::packs) return run_packs(exec_, pass, sources, integral, packs_);
  run_teams_on_host(exec_, pass, sources, integral);
#endif
  if (!host_values.empty()) fence(exec_, "tenon::form::host_values");
}

}  // namespace tenon::detail
