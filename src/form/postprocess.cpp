// Means of a function's values: in cells, at nodes and at a probe.
#include <numeric>
#include <tenon/form/postprocess.hpp>
#include <tenon/mesh/detail/locate.hpp>
#include <tenon/space/detail/owned_nodes.hpp>

namespace tenon::detail {
namespace {

/// `sums` has the count in one more column. A singular point counts only where all are.
KOKKOS_INLINE_FUNCTION void add_sample(const Samples& samples, Index item, int q,
                                       const KernelView<double, 2>& sums, Index row) {
  const double share = samples.weight(item, q) == 0 ? 0x1p-100 : 1;
  const Index width = samples.width();
  for (int k = 0; k < width; ++k) sums(row, k) += share * samples.values(item, q, k);
  sums(row, width) += share;
}

/// The first of a node's positions among these cells adds them all, in order.
void add_at_nodes(const DefaultExec& exec, const Samples& samples, const RestrictionView& map,
                  const BlockShape& block, const KernelView<double, 2>& sums) {
  const int begin = block.position(static_cast<int>(samples.first), 0);
  const int end = block.position(static_cast<int>(samples.first + samples.count()), 0);
  launch_for(
      "tenon::form::add_at_nodes", range(exec, end - begin), KOKKOS_LAMBDA(Index i) {
        const int node = map.nodes(begin + i);
        const Run run = map.run(node);
        int k = first_at_least(map.positions, run.begin, run.end, begin);
        if (map.positions(k) != begin + i) return;
        for (; k < run.end && map.positions(k) < end; ++k) {
          add_sample(samples, block.element(map.positions(k)) - samples.first,
                     block.local_node(map.positions(k)), sums, node);
        }
      });
}

void add_all(const DefaultExec& exec, const Samples& samples, const KernelView<double, 2>& sums) {
  launch_for(
      "tenon::form::add_at_probe", range(exec, 1), KOKKOS_LAMBDA(Index) {
        for (Index item = 0; item < samples.count(); ++item) add_sample(samples, item, 0, sums, 0);
      });
}

void divide(const DefaultExec& exec, const KernelView<const double, 2>& sums,
            const KernelView<double, 2>& means) {
  launch_for(
      "tenon::form::divide", range(exec, means.extent(0)), KOKKOS_LAMBDA(Index row) {
        for (int k = 0; k < means.extent(1); ++k)
          means(row, k) = sums(row, k) / sums(row, means.extent(1));
      });
}

void average_cells(const DefaultExec& exec, const Samples& samples, const CellLabels& labels,
                   const KernelView<double, 2>& by_cell) {
  launch_for(
      "tenon::form::cell_means", range(exec, samples.count()), KOKKOS_LAMBDA(Index item) {
        for (int k = 0; k < by_cell.extent(1); ++k) {
          double sum = 0;
          double measure = 0;
          for (int q = 0; q < samples.values.extent(1); ++q) {
            sum += samples.weight(item, q) * samples.values(item, q, k);
            measure += samples.weight(item, q);
          }
          by_cell(labels.index_of(samples.items.cell(item)), k) = sum / measure;
        }
      });
}

/// Gives a cell's row of `means`, wherever in it the point is.
struct CellMean {
  KernelView<const double, 2> means;

  template <class At>
  KOKKOS_FUNCTION Mat3 operator()(const At& /*at*/, const Point& p) const {
    return vec_of([&](int i) {
      return vec_of(
          [&](int j) { return 3 * i + j < means.extent(1) ? means(p.cell(), 3 * i + j) : 0; });
    });
  }
};

/// Those that this rank owns.
CellsAtPoint owned_cells_at(const Space& space, int block, const Vec3& x) {
  CellsAtPoint all = locate(space.mesh().coordinates(), space.cells()[block], x);
  if (data_of(space.mesh()).part == nullptr || all.cells.empty()) return all;
  const std::vector<int> owners = cell_owners(space, block);
  CellsAtPoint owned;
  for (std::size_t k = 0; k < all.cells.size(); ++k) {
    if (owners[all.cells[k]] != data_of(space.mesh()).part->ranks.rank) continue;
    owned.cells.push_back(all.cells[k]);
    owned.references.push_back(all.references[k]);
  }
  return owned;
}

/// The integral's values, summed over the cells of all ranks that hold `x`, and then their count.
std::vector<double> sums_at(Pipeline& pipeline, const Integral& integral, const Vec3& x) {
  constexpr int entries = 10;
  const DefaultExec& exec = pipeline.exec();
  const Space& space = pipeline.space();
  const auto sums = zeros<double**>(exec, "tenon::form::sums", 1, entries);
  for (int b = 0; b < std::ssize(space.cells()); ++b) {
    const auto [cells, points] = owned_cells_at(space, b, x);
    if (cells.empty()) continue;
    std::vector<int> variants(cells.size());
    std::iota(variants.begin(), variants.end(), 0);
    const Piece piece{b, std::ssize(cells),
                      to_device<int*>(exec, "tenon::form::cells", cells, cells.size()),
                      to_device<int*>(exec, "tenon::form::variants", variants, variants.size())};
    const Rule rule = Rule::at(space.cells()[b], points, static_cast<int>(points.size()));
    pipeline.at_points(
        integral, piece, rule, entries,
        [&](const Piece& /*piece*/, const Samples& samples) { add_all(exec, samples, sums); });
    fence(exec, "tenon::form::release_rule");
  }
  return ranks_of(space.mesh()).sums(to_host(exec, sums));
}

}  // namespace

void run_at_points(Pipeline& pipeline, Integral integral, const PointLayout& output) {
  const ProfilingRegion region("tenon::evaluate");
  integral.measure.degree = output.degree;
  integral.inputs.emplace_back(output);
  pipeline.check(integral);
  integral.inputs.pop_back();
  pipeline.at_points(integral, 0, [](const Piece&, const Samples&) {});
}

void mean_in_cells(Pipeline& pipeline, Integral integral, const KernelView<double, 2>& by_cell) {
  const ProfilingRegion region("tenon::cell_means");
  integral.measure.degree = pipeline.degree(Needs(integral.inputs).data_degree, integral.inputs);
  pipeline.check(integral);
  pipeline.at_points(integral, static_cast<int>(by_cell.extent(1)) + 1,
                     [&](const Piece& piece, const Samples& samples) {
                       average_cells(pipeline.exec(), samples,
                                     pipeline.labels(integral.measure, piece), by_cell);
                     });
}

void mean_at_nodes(Pipeline& pipeline, Integral integral, const KernelView<double, 2>& by_node) {
  const ProfilingRegion region("tenon::recover");
  Array<double**> means;
  if (Needs(integral.inputs).data_degree) {
    means = allocate<double**>(pipeline.exec(), "tenon::form::cell_means",
                               pipeline.space().mesh().num_cells(), by_node.extent(1));
    mean_in_cells(pipeline, integral, means);
    integral = integral_of_values(CellMean{means});
  }
  pipeline.check(integral, false);
  const Space& space = pipeline.space();
  const auto& map = data_of(space.restriction());
  const int entries = static_cast<int>(by_node.extent(1)) + 1;
  const auto sums =
      zeros<double**>(pipeline.exec(), "tenon::form::sums", by_node.extent(0), entries);
  const auto add = [&](const Piece& piece, const Samples& samples) {
    add_at_nodes(pipeline.exec(), samples, RestrictionView(map), map.blocks[piece.block], sums);
  };
  for (const Piece& piece : pipeline.domain().pieces) {
    const CellBlock& block = space.cells()[piece.block];
    const Rule rule = Rule::at(block, data_of(space).numbering.layout.positions(block.type), 1);
    pipeline.at_points(integral, piece, rule, entries, add);
    fence(pipeline.exec(), "tenon::form::release_rule");
  }
  divide(pipeline.exec(), sums, by_node);
  pipeline.finish();
}

Mat3 mean_at(Pipeline& pipeline, const Integral& integral, const Vec3& x) {
  const ProfilingRegion region("tenon::probe");
  pipeline.check(integral, false);
  const Mesh& mesh = pipeline.space().mesh();
  std::vector<double> all = sums_at(pipeline, integral, x);
  if (all.back() == 0) {
    if (const std::optional<Vec3> near = point_within_error(mesh, x))
      all = sums_at(pipeline, integral, *near);
  }
  if (all.back() == 0)
    fail(mesh.source(), ": the point (", x[0], ", ", x[1], ", ", x[2], ") is in no cell");
  pipeline.finish();
  Mat3 mean;
  for (int k = 0; k < 9; ++k) mean[k / 3][k % 3] = all[k] / all.back();
  return mean;
}

}  // namespace tenon::detail
