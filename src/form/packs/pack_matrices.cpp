#include "pack_matrices.hpp"

#include <bit>
#include <tenon/parallel/detail/lanes.hpp>

#include "../first_order.hpp"
#include "cell_packs.hpp"

#ifndef TENON_HAS_GPU

namespace tenon::detail {
namespace {

/// What all threads share.
struct PackJob {
  const TermJob& job;
  const Piece& piece;
  Items items;
  PackGeometry geometry;
  std::vector<PackField> fields;
  const PackContraction& contraction;
  DofLayout dofs;
  CellReporter faults;
  Index points;
  /// That a thread takes at a time.
  Index packs;
  bool has_closed_form;
  /// (trial component, test component), for an integrand that varies with nothing. They include the
  /// form's factor.
  std::vector<TensorPack> constant = {};
};

/// One thread's arrays.
struct PackWorkspace {
  KernelView<PackCells> cells;
  KernelView<CellPack> shared;
  KernelView<PointPack, 2> points;
  KernelView<FramePack, 2> frames;
  KernelView<Pack, 4> inputs;
  KernelView<TensorPack, 3> tensors;
  KernelView<Pack, 3> linearity;
  KernelView<WideVec, 2> offsets;
  KernelView<Wide> field_values;
  KernelView<Wide> reference;
  KernelView<Wide> contraction;
  /// The entries that join two components, if there are several.
  KernelView<Wide> block;
  /// (pack, entry)
  KernelView<Wide, 2> matrices;
  /// In Packs.
  Index size = 0;

  /// The integrand runs at the first `asked` points of a cell. With no `memory`, it only finds its
  /// size.
  PackWorkspace(const PackJob& job, Index asked, const KernelView<Pack>& memory) {
    Index field_nodes = 0;
    for (const PackField& field : job.fields) field_nodes = max(field_nodes, field.nodes());
    const auto take = [&]<class T, int Rank>(KernelView<T, Rank>& view, auto... extents) {
      const Index count = (... * Index{extents});
      const Index first =
          std::exchange(size, size + divide_up(count * Index{sizeof(T)}, Index{sizeof(Pack)}));
      if (!memory.empty())
        view = reinterpret<T>(tail(memory, first)).part(0, count).reshape(extents...);
    };
    take(cells, job.packs);
    take(shared, job.packs);
    take(points, job.packs, asked);
    take(frames, job.packs, job.geometry.is_affine() ? 1 : job.points);
    take(inputs, job.packs, job.points, job.fields.empty() ? 0 : std::ssize(job.job.inputs),
         input_width);
    take(tensors, job.dofs.components.count, job.packs, asked);
    take(linearity, job.job.must_be_linear ? 2 : 0, job.packs, asked);
    take(offsets, job.packs, job.geometry.nodes());
    take(field_values, field_nodes);
    take(reference, job.points * basis_terms * basis_terms);
    take(contraction, job.contraction.workspace());
    take(block, job.dofs.components.count > 1 ? job.dofs.nodes * job.dofs.nodes : 0);
    take(matrices, job.packs, job.dofs.size() * job.dofs.size());
  }
};

/// Has bits in the lanes where a finite value does not scale with the integrand's arguments.
Wide not_linear(const KernelView<const Pack, 3>& values, Index pack) {
  Wide marks = 0;
  for (Index q = 0; q < values.extent(2) && !values.empty(); ++q) {
    const Wide plain = values(0, pack, q);
    const Wide error = magnitude(1 / (trial_scale * test_scale) * Wide(values(1, pack, q)) - plain);
    const Wide not_finite = unless_above(std::numeric_limits<double>::infinity(), magnitude(plain));
    const Wide wrong =
        unless_above(linearity_tolerance * magnitude(plain) + linearity_floor, error);
    marks = marks | ((wrong | not_finite) ^ not_finite);
  }
  return marks;
}

void place_block(const KernelView<const Wide>& block, const DofLayout dofs, int test, int trial,
                 const KernelView<Wide>& matrix) {
  for (int i = 0; i < dofs.nodes; ++i) {
    for (int j = 0; j < dofs.nodes; ++j)
      matrix(dofs.dof(i, test) * dofs.size() + dofs.dof(j, trial)) = block(i * dofs.nodes + j);
  }
}

/// Copies the lanes to their `matrices`, of which there may be fewer.
void unpack(const KernelView<const Wide>& entries, const KernelView<double, 3>& matrices) {
  const Index lanes = matrices.extent(0);
  const auto flat = matrices.reshape(lanes, entries.size());
  if (lanes < pack_width) {
    for (int lane = 0; lane < lanes; ++lane) {
      for (Index k = 0; k < entries.size(); ++k) flat(lane, k) = entries(k)[lane];
    }
    return;
  }
  for (Index k = 0; k < entries.size(); k += pack_width) {
    const Index first = min(k, entries.size() - pack_width);  // A triangle has 9 entries.
    Wide::transpose(entries.part(first, pack_width), [&](int lane) {
      return flat.subview(lane, Kokkos::ALL).part(first, pack_width);
    });
  }
}

/// Whether the frames can wait, since a closed form may do without them.
bool may_skip_frames(const PackJob& job, const PackWorkspace& own) {
  return job.has_closed_form && own.points.extent(1) == 1 && job.fields.empty();
}

/// The geometry and the fields of one pack, whose items start at `first`.
void sample_pack(const PackJob& job, const PackWorkspace& own, Index pack, Index first) {
  const auto all = Kokkos::ALL;
  PackCells& cells = own.cells(pack);
  const auto offsets = own.offsets.subview(pack, all);
  const auto frames = own.frames.subview(pack, all);
  for (int lane = 0; lane < pack_width; ++lane)
    cells.cell[lane] = job.items.cell(min(first + lane, job.piece.size - 1));
  job.geometry.gather(cells, offsets);
  if (!may_skip_frames(job, own)) job.geometry.place(cells, job.faults, offsets, frames);
  if (job.constant.empty())
    job.geometry.describe(cells, offsets, frames, own.shared(pack), own.points.subview(pack, all));
  for (const PackField& field : job.fields)
    field.sample(cells, frames, own.field_values, own.inputs.subview(pack, all, all, all));
}

/// The columns of one pack's matrices that belong to a trial component.
void contract_pack(const PackJob& job, const PackWorkspace& own, Index pack, int trial) {
  const auto all = Kokkos::ALL;
  const bool varies = job.constant.empty();
  const int components = job.dofs.components.count;
  const double factor = varies ? job.job.measure.factor : 1;
  const KernelView<const TensorPack> constant("tenon::form::constant", job.constant.data(),
                                              job.constant.size());
  const PackCells& cells = own.cells(pack);
  const auto offsets = own.offsets.subview(pack, all);
  const auto frames = own.frames.subview(pack, all);
  const KernelView<Wide> matrix = own.matrices.subview(pack, all);
  const KernelView<Wide> block = components > 1 ? own.block : matrix;
  bool has_frames = !may_skip_frames(job, own);
  Wide tangled = 0;
  Wide not_finite = 0;
  for (int test = 0; test < components; ++test) {
    const KernelView<const TensorPack> at_points = own.tensors.subview(test, pack, all);
    const auto tensors = varies ? at_points : constant.part(trial * components + test, 1);
    if (!has_frames && joins_only_gradients(tensors(0))) {
      first_order_block(offsets, tensors(0), factor, block, tangled, not_finite);
    } else {
      if (!std::exchange(has_frames, true)) job.geometry.place(cells, job.faults, offsets, frames);
      job.contraction(to_reference(tensors, frames, factor, own.reference, not_finite),
                      own.contraction, block);
    }
    if (components > 1) place_block(block, job.dofs, test, trial, matrix);
  }
  if (varies) cells.report(job.faults, not_linear(own.linearity, pack), CellFault::not_linear);
  cells.report(job.faults, tangled, CellFault::tangled);
  cells.report(job.faults, not_finite, CellFault::not_finite);
}

/// The `matrices` of at most `job.packs` packs, for the items from `first` on. It returns false if
/// the integrand asks for a point's place, and `own` does not have all points.
bool compute_packs(const PackJob& job, const PackWorkspace& own, Index first,
                   const KernelView<double, 3>& matrices) {
  const auto all = Kokkos::ALL;
  const bool varies = job.constant.empty();
  const Index packs = divide_up(matrices.extent(0), Index{pack_width});
  for (Index pack = 0; pack < packs; ++pack) sample_pack(job, own, pack, first + pack * pack_width);
  const PackBatch batch{own.shared, own.points.subview(std::pair(Index{0}, packs), all), own.inputs,
                        own.tensors, own.linearity};
  for (int trial = 0; trial < job.dofs.components.count; ++trial) {
    if (varies && job.job.on_packs(batch, trial) && own.points.extent(1) < job.points) return false;
    for (Index pack = 0; pack < packs; ++pack) contract_pack(job, own, pack, trial);
  }
  for (Index pack = 0; pack < packs; ++pack) {
    const std::pair cells(pack * pack_width, min((pack + 1) * pack_width, matrices.extent(0)));
    unpack(own.matrices.subview(pack, all), matrices.subview(cells, all, all));
  }
  return true;
}

std::vector<TensorPack> in_all_lanes(const KernelView<const double, 3>& tensor, int components) {
  std::vector<TensorPack> packs(Index{components} * components);
  for (int row = 0; row < tensor.extent(1); ++row) {
    for (int column = 0; column < tensor.extent(2); ++column) {
      TensorPack& block = packs[column / basis_terms * components + row / basis_terms];
      Wide(tensor(0, row, column)).store(block.entry[row % basis_terms][column % basis_terms]);
    }
  }
  return packs;
}

}  // namespace

bool PackMatrices::suits(const Sampler& sampler, const Sampling& sampling) {
  constexpr int most_points = 512;
  const auto is_unsuited = [](const Input& input) {
    if (const auto* const field = std::get_if<AnyField>(&input))
      return !field->space.element().is_nodal();
    const auto* const function = std::get_if<HostFunction>(&input);
    return function != nullptr && *function;
  };
  const TermJob& job = sampling.job;
  return job.on_packs && !sampling.domain.on_facets && sampler.space().mesh().dim() > 1 &&
         sampling.rule.size() <= most_points &&
         std::none_of(job.inputs.begin(), job.inputs.end(), is_unsuited);
}

void PackMatrices::compute(Sampler& sampler, const Sampling& sampling, Variation variation,
                           const KernelView<const double, 3>& constant, Index first,
                           const KernelView<double, 3>& matrices) {
  // The tensors of this many packs of points fill half of a 32 KiB cache.
  constexpr unsigned preferred_points = 16;
  const Space& space = sampler.space();
  const int block = sampling.piece.block;
  const int degree = sampler.degree(sampling.job.measure);
  auto& contraction = contractions_[{block, degree}];
  if (!contraction)
    contraction =
        std::make_shared<PackContraction>(space.cells()[block].type, space.element().order, degree);
  const unsigned points = sampling.rule.size();
  PackJob job{
      sampling.job,
      sampling.piece,
      Items(sampling.piece, 0),
      PackGeometry(space, sampling, sampler.labels(sampling)),
      {},
      *contraction,
      data_of(space.restriction()).local_dofs(block),
      sampler.faults(block),
      points,
      std::clamp<Index>(std::bit_floor(preferred_points / points), 1, alignment / pack_width),
      has_closed_form(space.cells()[block], space.element().order, degree)};
  for (int k = 0; k < std::ssize(sampling.job.inputs); ++k) {
    if (const auto* const field = std::get_if<AnyField>(&sampling.job.inputs[k]))
      job.fields.emplace_back(sampling, *field, k);
  }
  if (variation == Variation::none)
    job.constant = in_all_lanes(constant, job.dofs.components.count);

  const Index count = matrices.extent(0);
  const Index step = job.packs * pack_width;
  const Index steps = divide_up(count, step);
  const Index threads = min(steps, Index{sampler.exec().concurrency()});
  const Index each = PackWorkspace(job, points, {}).size;
  const auto memory = reinterpret<Pack>(sampler.workspace(threads * each * pack_width));
  launch_for<false>(
      "tenon::form::pack_matrices", Kokkos::TeamPolicy<DefaultExec>(sampler.exec(), threads, 1),
      [&](const Team<DefaultExec>& team) {
        const Index thread = team.league_rank();
        const auto part = memory.part(thread * each, each);
        PackWorkspace own(job, variation == Variation::by_point ? points : 1, part);
        for (Index s = thread * steps / threads; s < (thread + 1) * steps / threads; ++s) {
          const auto out = matrices.subview(std::pair(s * step, min((s + 1) * step, count)),
                                            Kokkos::ALL, Kokkos::ALL);
          while (!compute_packs(job, own, first + s * step, out))
            own = PackWorkspace(job, points, part);
        }
      });
  fence(sampler.exec(), "tenon::form::pack_matrices");  // The kernel refers to `job`.
}

}  // namespace tenon::detail

#endif
