#include "matrix_kernels.hpp"

#include <tenon/element/detail/quadrature.hpp>
#include <tenon/form/detail/point_kernels.hpp>

#include "first_order.hpp"

namespace tenon::detail {
namespace {

enum Trait : unsigned { has_values = 1, asked_cell = 2, asked_place = 4 };

/// The Traits that any point has. `asked` may be empty.
unsigned survey(const DefaultExec& exec, const Samples& samples,
                const KernelView<const PointUse>& asked) {
  const KernelView<const unsigned> uses = samples.uses.reshape(samples.uses.size());
  unsigned traits = 0;
  launch_reduce(
      "tenon::form::survey", range(exec, uses.size()),
      KOKKOS_LAMBDA(Index i, unsigned& found) {
        if ((uses(i) & BlockUse::values_in_any_block) != 0) found |= has_values;
        if (i < asked.size() && asked(i).cell) found |= asked_cell;
        if (i < asked.size() && asked(i).place) found |= asked_place;
      },
      Kokkos::BOr<unsigned>(traits));
  return traits;
}

void copy_tensor(const DefaultExec& exec, const Samples& samples, const KernelView<double>& to) {
  launch_for(
      "tenon::form::keep_tensor", range(exec, to.size()),
      KOKKOS_LAMBDA(Index i) { to(i) = samples.values(0, 0, i); });
}

bool has_inputs(const TermJob& job) {
  return std::any_of(job.inputs.begin(), job.inputs.end(), [](const Input& input) {
    const auto* const function = std::get_if<HostFunction>(&input);
    return function == nullptr || *function;
  });
}

}  // namespace

MatrixKernels::Tables& MatrixKernels::tables(const Sampler& sampler, const Sampling& sampling) {
  return tables_[{sampling.piece.block, sampler.degree(sampling.job.measure)}];
}

void MatrixKernels::sample_cells(Sampler& sampler, const Sampling& sampling, Index first,
                                 Index count,
                                 const std::function<void(const Samples&, const Found&)>& use) {
  const CellBlock& block = sampler.space().cells()[sampling.piece.block];
  std::optional<Rule>& rule = tables(sampler, sampling).first_point;
  if (!rule)
    rule = Rule::at(
        block, {make_quadrature(block.type, sampler.degree(sampling.job.measure)).points[0]}, 1);
  Kokkos::deep_copy(sampler.exec(), point_use_, PointUse{});
  sampler.run(
      {sampling.job, sampling.domain, sampling.piece, *rule, sampling.width, point_use_.data()},
      first, count, [&](const Samples& samples) {
        const unsigned traits = survey(sampler.exec(), samples, point_use_);
        const Variation variation = (traits & asked_place) != 0  ? Variation::by_point
                                    : (traits & asked_cell) != 0 ? Variation::by_cell
                                                                 : Variation::none;
        use(samples, {variation, (traits & has_values) != 0});
      });
}

void MatrixKernels::start(Sampler& sampler, const Sampling& sampling) {
  found_ = {Variation::by_point, true};
  const CellBlock& block = sampler.space().cells()[sampling.piece.block];
  if (sampler.machine.lane_loops &&
      (block.order > 1 || !(is_simplex(block.type) || block.type == CellType::hexahedron)))
    return;
  if (has_inputs(sampling.job) || sampling.domain.on_facets || sampler.space().mesh().dim() < 2)
    return;
  if (constant_.size() == 0) {
    const int side = sampler.space().element().components.count * basis_terms;
    constant_ = allocate<double***>(sampler.exec(), "tenon::form::constant", 1, side, side);
    point_use_ = allocate<PointUse*>(sampler.exec(), "tenon::form::point_use", 1);
  }
  sample_cells(sampler, sampling, 0, 1, [&](const Samples& samples, const Found& found) {
    found_ = found;
    copy_tensor(sampler.exec(), samples, KernelView(constant_).reshape(constant_.size()));
  });
}

bool MatrixKernels::by_waves(Sampler& sampler, const Sampling& sampling, const WaveJob& job) {
  const CellBlock& block = sampler.space().cells()[sampling.piece.block];
  const Element& element = sampler.space().element();
  const int degree = sampler.degree(sampling.job.measure);
  if (has_closed_form(block, element.order, degree) &&
      first_order_waves(sampler.exec(), sampler.machine, job)) {
    return true;
  }
  Tables& own = tables(sampler, sampling);
  if (is_simplex(block.type)) {
    if (!own.simplices) own.simplices.emplace(sampler.exec(), block.type, element, degree);
    (*own.simplices)(sampler.exec(), sampler.machine, job);
    return true;
  }
  if (block.type != CellType::hexahedron || sampling.domain.on_facets ||
      !HexahedronWaves::suits(sampler.machine, element.order, degree, job.has_values)) {
    return false;
  }
  if (!own.hexahedra) own.hexahedra.emplace(sampler.exec(), element.order);
  (*own.hexahedra)(sampler.exec(), sampler.machine, job);
  return true;
}

void MatrixKernels::compute(Sampler& sampler, const Sampling& sampling, Index first,
                            const KernelView<double, 3>& matrices) {
  const Space& space = sampler.space();
  const CellBlock& block = space.cells()[sampling.piece.block];
  const DofLayout dofs = data_of(space.restriction()).local_dofs(sampling.piece.block);
  const Index count = matrices.extent(0);
  if (first == 0) start(sampler, sampling);
#ifndef TENON_HAS_GPU
  if (!sampler.machine.lane_loops && PackMatrices::suits(sampler, sampling))
    return packs_.compute(sampler, sampling, found_.variation, constant_, first, matrices);
#endif
  const auto job_for = [&](Index begin, Index size) {
    return WaveJob{
        space.mesh().coordinates(),
        block.nodes,
        Items(sampling.piece, begin),
        dofs,
        sampler.faults(sampling.piece.block),
        matrices.subview(std::pair(begin - first, begin - first + size), Kokkos::ALL, Kokkos::ALL)};
  };
  const auto from_cells = [&](WaveJob job, const StridedView<const double, 3>& tensors,
                              const Found& found) {
    job.in_cells = {tensors};
    job.has_values = found.has_values;
    if (found.variation == Variation::by_point || !by_waves(sampler, sampling, job))
      found_.variation = Variation::by_point;
  };

  // Each way may give up for the next, since an integrand may ask for more in a later cell.
  if (block.order > 1) found_.variation = Variation::by_point;
  if (found_.variation == Variation::none) from_cells(job_for(first, count), constant_, found_);
  if (found_.variation == Variation::by_cell) {
    sample_cells(sampler, sampling, first, count, [&](const Samples& samples, const Found& found) {
      const Index side = Index{dofs.components.count} * basis_terms;
      from_cells(job_for(samples.first, samples.count),
                 split<1>(samples.values.subview(Kokkos::ALL, 0, Kokkos::ALL), side, side), found);
    });
  }
  if (found_.variation != Variation::by_point) return;
  sampler.run(sampling, first, count, [&](const Samples& samples) {
    WaveJob job = job_for(samples.first, samples.count);
    job.at_points = samples;
    // With 8 nodes, sum factorisation saves less than its steps cost.
    const bool by_axes = block.type == CellType::hexahedron && space.element().order > 1;
    if (by_axes) job.has_values = (survey(sampler.exec(), samples, {}) & has_values) != 0;
    if (!by_axes || !by_waves(sampler, sampling, job))
      contract(sampler.exec(), samples, sampling.rule.basis(space.element().order), dofs,
               job.matrices);
  });
}

}  // namespace tenon::detail
