// From one launch of a pipeline to its Pass, and on to a driver.
#include <tenon/form/detail/make_integrals.hpp>
#include <tenon/mesh/detail/blocks.hpp>

namespace tenon::detail {
namespace {

/// One side of a launch's items.
struct LaunchSide {
  int side;
  const Subdomain& subdomain;
  const Rule& rule;
  const CellBlock& block;

  LaunchSide(Pipeline& pipeline, const Launch& launch, int which)
      : side(which),
        subdomain(launch.subdomain.side(side)),
        rule(side == 0 ? launch.rule : pipeline.rule(launch.integral.measure, subdomain)),
        block(pipeline.space().cells()[subdomain.block]) {}

  Basis basis_of(const Space& space) const {
    const DofLayout dofs = space.restriction().local_layout(subdomain.block);
    Basis basis{rule.basis(space, subdomain.block), {}, space.element().family, side, dofs};
    if (!basis.is_nodal()) basis.columns = space.vector_blocks()[subdomain.block].columns;
    return basis;
  }

  Source source_of(const KernelView<const double, 2>& coordinates) const {
    const Basis basis{.table = rule.geometry, .side = side, .dofs = {block.width(), {3}}};
    return {basis, block.nodes, coordinates.reshape(coordinates.size()), 3, 1, 3};
  }

  Source source_of(const AnyField& field) const {
    const Element& element = field.space.element();
    const DofLayout dofs = field.space.restriction().layout();
    const auto varies_above = [&](int order) {
      return element.is_nodal() && element.order <= order ? Read::cell : Read::place;
    };
    return {.basis = basis_of(field.space),
            .nodes = field.space.numbering().nodes[subdomain.block],
            .values = field.values,
            .node_stride = dofs.node_stride(),
            .component_stride = dofs.component_stride(),
            .width = element.is_nodal() && !field.is_scalar ? 3 : 1,
            .value_varies = varies_above(0),
            .gradient_varies = varies_above(is_affine(block) ? 1 : 0)};
  }
};

/// It also gives a source for each input.
Pass pass_of(Pipeline& pipeline, const Launch& launch, const ErrorRecord<>& errors,
             std::vector<Source>& sources) {
  const auto& [integral, subdomain, rule, kernel, first, out] = launch;
  const Space& space = pipeline.space();
  const CellBlock& block = space.cells()[subdomain.block];
  Pass pass{.kernel = kernel,
            .items = static_cast<int>(out.extent(0)),
            .points = rule.size(),
            .dim = space.mesh().dim(),
            .is_affine = is_affine(block),
            .has_outside = subdomain.outside != nullptr,
            .rule = rule.points,
            .normals = rule.normals,
            .nudged_rows = rule.nudged_rows,
            .labels = pipeline.labels(integral.measure, subdomain),
            .faults = {errors, space.cells(), static_cast<std::size_t>(subdomain.block)},
            .surprises = integral.surprises,
            .out = out};
  const auto on = [&](int side) { return LaunchSide(pipeline, launch, side); };
  const auto placed = [&](Source source) {
    source.first = std::exchange(pass.gathered, pass.gathered + source.size() * source.width);
    return source;
  };
  if (integral.rank > 0) pass.test = on(integral.measure.test_side).basis_of(space);
  if (integral.rank > 1)
    pass.trial = on(integral.measure.trial_side).basis_of(pipeline.trial_space());
  const bool is_bent =
      !pass.test.is_nodal() || !pass.trial.is_nodal() || Needs(integral.inputs).has_piola_field;
  pass.has_modes = block.type == CellType::hexahedron && block.order == 1 && !subdomain.facet &&
                   pass.nudged_rows == 0 && !is_bent;
  for (int side = 0; side < (pass.has_outside ? 2 : 1); ++side) {
    const LaunchSide own = on(side);
    pass.sides[side] = {own.subdomain.items(first),
                        placed(own.source_of(space.mesh().coordinates())),
                        is_bent && !is_affine(own.block) ? own.rule.hessians() : BasisTable(),
                        num_vertices(own.block.type)};
  }
  for (const Input& input : integral.inputs)
    sources.push_back(input.field ? placed(on(input.side).source_of(*input.field)) : Source());
  if (kernel.contraction == Contraction::reference)
    pass.integrals = rule.integrals(pass.test.table, pass.trial.table);
  if (kernel.contraction == Contraction::axes) pass.axes = rule.axes(space.element().order);
  if (kernel.driver != Driver::packs) pass.team = plan_team(pass, integral.rank, pipeline.machine);
  return pass;
}

/// The function's values, by (item, point).
Array<double*> call_host(Pipeline& pipeline, const Launch& launch, const Input& input) {
  Integral places = integral_of_values<true>(KOKKOS_LAMBDA(const Point& p) {
    return Mat3{{p.x(), p.normal(), {{p.cell_size(), 1.0 * p.group(), 1.0 * p.cell()}}}};
  });
  places.measure = launch.integral.measure;
  const auto array = allocate<double***>(pipeline.exec(), "tenon::form::host_points",
                                         launch.out.extent(0), launch.rule.size(), sample_size);
  pipeline.run({places, launch.subdomain, launch.rule, {}, launch.first, array});
  // Faults so far come first: a tangled cell has no normal to offer, and a throw must leave none
  // behind.
  pipeline.finish();
  const std::vector<double> all = to_host(pipeline.exec(), array);
  std::vector<double> results;
  for (auto at = all.begin(); at != all.end(); at += sample_size) {
    results.push_back(input.function(Point({{at[0], at[1], at[2]}}, {{at[3], at[4], at[5]}}, at[6],
                                           static_cast<int>(at[7]), static_cast<int>(at[8]))));
  }
  return to_device<double*>(pipeline.exec(), "tenon::form::host_values", results, results.size());
}

}  // namespace

void Pipeline::run(const Launch& launch) {
  const Integral& integral = launch.integral;
  // Points go to the host in runs. Each takes a sample's doubles, and one for each function.
  const Index each = launch.rule.size() * (sample_size + std::ssize(integral.inputs));
  const Index count = launch.out.extent(0);
  const Index most = Needs(integral.inputs).calls_host ? max(most_samples / each, Index{1}) : count;
  for (Index done = 0; done < count; done += most) {
    Launch part = launch;
    part.first += done;
    part.out = part.out.subview(std::pair(done, min(done + most, count)), Kokkos::ALL, Kokkos::ALL);
    std::vector<Source> sources;
    const Pass pass = pass_of(*this, part, errors_, sources);
    std::vector<Array<double*>> host_values;
    for (std::size_t k = 0; k < sources.size(); ++k) {
      if (integral.inputs[k].function)
        sources[k].values = host_values.emplace_back(call_host(*this, part, integral.inputs[k]));
    }
#ifdef TENON_HAS_GPU
    integral.launch(exec_, pass, sources);
#else
    if (pass.kernel.driver == Driver::packs) {
      run_packs(exec_, pass, sources, integral, packs_);
    } else {
      run_teams_on_host(exec_, pass, sources, integral);
    }
#endif
    if (!host_values.empty()) fence(exec_, "tenon::form::host_values");
  }
}

}  // namespace tenon::detail
