// The CPU's driver. A thread takes eight cells through all stages, with one in each SIMD lane, so
// the data at their points stay in its cache.
#include "pack_blocks.hpp"
#include "pack_points.hpp"

namespace tenon::detail {
namespace {

/// Whether the first point's tensor stands for all.
bool is_uniform(const Pass& pass) {
  return pass.kernel.contraction == Contraction::reference ||
         (pass.kernel.contraction == Contraction::linear && pass.is_affine &&
          (pass.kernel.allowed & Read::place) == 0);
}

/// One thread's arrays.
struct PackArrays {
  KernelView<Simd> gathered;
  KernelView<TermsPack> fields;
  /// (block, point, entry). Each point's entries overlap those of the next that `term_range` lacks.
  KernelView<Simd> tensors;
  /// (row, column)
  KernelView<Simd, 2> element;
  /// Those that have tensors at a time.
  int points;
  /// In Packs.
  Index size = 0;

  /// With no `memory`, it only finds its size.
  PackArrays(const Pass& pass, int rank, Index sources, const KernelView<Pack>& memory) {
    constexpr int most_points = 32;
    points = is_uniform(pass)                               ? 1
             : pass.kernel.contraction == Contraction::axes ? pass.points
                                                            : min(pass.points, most_points);
    const auto take = [&]<class T, int Rank>(KernelView<T, Rank>& view, auto... extents) {
      const Index count = (... * Index{extents});
      const Index first = std::exchange(size, size + count * Index{sizeof(T) / sizeof(Pack)});
      if (!memory.empty())
        view = reinterpret<T>(tail(memory, first)).part(0, count).reshape(extents...);
    };
    take(gathered, pass.gathered);
    take(fields, sources);
    const Index blocks = rank == 2 ? pass.test.components() * pass.trial.components() : 0;
    take(tensors, blocks * points * pass.kernel.term_range.size() + TermRange::most_entries);
    take(element, pass.out.extent(1), pass.out.extent(2));
  }

  /// (point, entry), for `count` points of one block.
  KernelView<Simd, 2> block(const TermRange& term_range, int which, int count) const {
    const Index entries = term_range.first_entry() + term_range.size();
    const KernelView<Simd> own = tensors.part(Index{which} * points * term_range.size(),
                                              (count - 1) * Index{term_range.size()} + entries);
    return {own.origin(), own.data(), {{count, entries}}, {{term_range.size(), 1}}};
  }
};

/// Sets the pack's element vectors: by their `N` modes or, if that is 0, by a table.
template <int N>
TENON_INLINE_CALLS void compute_vectors(const Pass& pass, const PackArrays& own, PackPoints& at) {
  const DofLayout dofs = pass.test.dofs;
  const BasisTable table = pass.test.table;
  const KernelView<Simd> element = own.element.reshape(dofs.size());
  Terms<Simd> fluxes[3];
  Simd modes[3][max(N, 1)];
  for (int c = 0; c < dofs.components.count; ++c) {
    for (int n = 0; n < dofs.nodes; ++n) (N > 0 ? modes[c][n] : element(dofs.dof(n, c))) = 0;
  }
  for (int q = 0; q < pass.points; ++q) {
    const bool is_new = at.move_to(q);
    const TermRange term_range = TermRange::of(at.last_reads);
    const RulePoint point = pass.rule(q);
    for (int c = 0; c < dofs.components.count; ++c) {
      const auto given = [&](int a, int /*c*/) { return at.geometry.ratio * at.out[0][3 * a + c]; };
      if (is_new) fluxes[c] = pull_back(at.geometry.gradient, terms_of<Simd>(given));
      if constexpr (N > 0) {
        integrate_modes(modes[c], fluxes[c], point, term_range);
      } else {
        const Terms<Simd> flux{point.weight * fluxes[c].slope, point.weight * fluxes[c].value};
        for (int n = 0; n < dofs.nodes; ++n) {
          Simd sum = element(dofs.dof(n, c));
          integrate_flux(sum, table(q, n), flux, term_range);
          element(dofs.dof(n, c)) = sum;
        }
      }
    }
  }
  if constexpr (N > 0) {
    for (int c = 0; c < dofs.components.count; ++c) {
      to_vertices(modes[c]);
      for (int n = 0; n < N; ++n) element(dofs.dof(n, c)) = modes[c][n];
    }
  }
}

/// Stage 5 for the last call's tensor, into one `point` of the workspace.
TENON_INLINE_CALLS void pull_back_tensor(const Pass& pass, const PackArrays& own,
                                         const PackPoints& at, int point, double rule_weight) {
  const TermRange term_range = pass.kernel.term_range;
  const Mat3Of<Simd>& gradient = at.geometry.gradient;
  const Simd weight = rule_weight * at.geometry.ratio;
  const Mat3Of<Simd> weighted = weight * gradient;
  const int trials = pass.trial.components();
  for (int test = 0; test < pass.test.components(); ++test) {
    for (int trial = 0; trial < trials; ++trial) {
      const auto out =
          own.block(term_range, test * trials + trial, point + 1).subview(point, Kokkos::ALL);
      const auto given = [&](int a, int b) { return Simd(at.out[3 * b + trial][3 * a + test]); };
      const auto column = [&](int b) {
        return Terms<Simd>{{{given(0, b), given(1, b), given(2, b)}}};
      };
      const auto store_row = [&](int a, const SimdVec& row) {
        const SimdVec slopes = pull_back(weighted, Terms<Simd>{row}).slope;
        repeat<3>([&](int b) { out(TermRange::entry(a, b)) = slopes[b]; });
      };
      if (term_range.has_test(value_term))
        out(TermRange::entry(value_term, value_term)) = weight * given(value_term, value_term);
      if (!term_range.has_slopes()) continue;
      repeat<3>([&](int a) {
        store_row(a, vec_of([&](int b) { return pull_back(gradient, column(b))[a]; }));
      });
      if (term_range.has_test(value_term))
        store_row(value_term, vec_of([&](int b) { return given(value_term, b); }));
      if (!term_range.has_trial(value_term)) continue;
      const SimdVec of_value = pull_back(weighted, column(value_term)).slope;
      repeat<3>([&](int a) { out(TermRange::entry(a, value_term)) = of_value[a]; });
    }
  }
}

/// (test node, trial node), within the element matrices.
StridedView<Simd, 2> block_of(const Pass& pass, const KernelView<Simd, 2>& element, int test,
                              int trial) {
  const DofLayout& rows = pass.test.dofs;
  const DofLayout& columns = pass.trial.dofs;
  return {element.origin().derived(),
          &element(rows.dof(0, test), columns.dof(0, trial)),
          {{rows.nodes, columns.nodes}},
          {{rows.node_stride() * element.stride(0), columns.node_stride()}}};
}

void compute_matrices(const Pass& pass, const PackArrays& own, PackPoints& at) {
  const bool uniform = is_uniform(pass);
  const bool has_weights = !uniform && pass.kernel.contraction != Contraction::linear;
  const int points = uniform ? 1 : pass.points;
  const int trials = pass.trial.components();
  for (int first = 0; first < points; first += own.points) {
    const int count = min(own.points, points - first);
    for (int k = 0; k < count; ++k) {
      at.move_to(first + k);
      pull_back_tensor(pass, own, at, k, has_weights ? pass.rule(first + k).weight : 1);
    }
    for (int k = 0; k < pass.test.components() * trials; ++k) {
      contract_block(pass, {pass.kernel.term_range, own.block(pass.kernel.term_range, k, count),
                            first, uniform, block_of(pass, own.element, k / trials, k % trials)});
    }
  }
}

/// A block's first entry takes in all of its fluxes or tensors.
void require_finite(const Pass& pass, const PackArrays& own, const PackPoints& at) {
  Simd spoilt = 0;
  for (int test = 0; test < pass.test.components(); ++test) {
    for (int trial = 0; trial < pass.trial.components(); ++trial)
      spoilt += 0 * own.element(pass.test.dofs.dof(0, test), pass.trial.dofs.dof(0, trial));
  }
  at.report(unless_above(1, spoilt), CellFault::not_finite);
}

/// Copies the lanes to their `elements`, of which there may be fewer.
TENON_INLINE_CALLS void unpack(const KernelView<const Simd> entries,
                               const KernelView<double, 2> elements) {
  if (elements.extent(0) < pack_width || entries.size() < pack_width) {
    for (int lane = 0; lane < elements.extent(0); ++lane) {
      for (Index k = 0; k < entries.size(); ++k) elements(lane, k) = entries(k)[lane];
    }
    return;
  }
  for (Index k = 0; k < entries.size(); k += pack_width) {
    const Index first = min(k, entries.size() - pack_width);  // The last run may overlap.
    Simd::transpose(entries.part(first, pack_width), [&](int lane) {
      return elements.subview(lane, Kokkos::ALL).part(first, pack_width);
    });
  }
}

}  // namespace

void run_packs(const DefaultExec& exec, const Pass& pass, std::span<const Source> sources,
               const Integral& integral, Array<double*>& workspace) {
  const Contraction contraction = pass.kernel.contraction;
  const auto compute = integral.rank == 2                      ? compute_matrices
                       : contraction == Contraction::linear    ? compute_vectors<4>
                       : contraction == Contraction::trilinear ? compute_vectors<8>
                                                               : compute_vectors<0>;
  const Index packs = divide_up(pass.items, pack_width);
  const Index threads = min(packs, Index{exec.concurrency()});
  const Index each = PackArrays(pass, integral.rank, std::ssize(sources), {}).size;
  const auto memory = reinterpret<Pack>(
      at_least(exec, workspace, "tenon::form::packs", threads * each * pack_width));
  const auto out = pass.out.reshape(pass.items, pass.out.extent(1) * pass.out.extent(2));
  launch_for<false>(
      label(pass.kernel), Kokkos::TeamPolicy<DefaultExec>(exec, threads, 1),
      [&](const Team<DefaultExec>& team) {
        const Index thread = team.league_rank();
        const PackArrays own(pass, integral.rank, std::ssize(sources),
                             memory.part(thread * each, each));
        PackPoints at{{pass, sources, own.fields}, integral, own.gathered};
        for (Index pack = thread * packs / threads; pack < (thread + 1) * packs / threads; ++pack) {
          const std::pair items(pack * pack_width, min((pack + 1) * pack_width, Index{pass.items}));
          at.start(static_cast<int>(items.first));
          compute(pass, own, at);
          require_finite(pass, own, at);
          unpack(own.element.reshape(own.element.size()), out.subview(items, Kokkos::ALL));
        }
      });
  fence(exec, "tenon::form::packs");  // The kernel refers to the pass.
}

}  // namespace tenon::detail
