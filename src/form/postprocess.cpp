// Means of a function's values: in cells, at nodes and at a probe.
#include <tenon/form/postprocess.hpp>
#include <tenon/mesh/detail/locate.hpp>
#include <tenon/space/detail/owned_nodes.hpp>

namespace tenon::detail {
namespace {

/// A singular point counts only where all are.
KOKKOS_INLINE_FUNCTION double share_of(double weight) { return weight == 0 ? 0x1p-100 : 1; }

/// The first of a node's positions among these cells adds them all, in order. `sums` has the count
/// in one more column.
void add_at_nodes(const DefaultExec& exec, const Samples& samples, const RestrictionView& map,
                  const BlockShape& block, const KernelView<double, 2>& sums) {
  const auto first = static_cast<int>(samples.items.first);
  const int begin = block.position(first, 0);
  const int end = block.position(first + static_cast<int>(samples.count()), 0);
  launch_for(
      "tenon::form::add_at_nodes", range(exec, end - begin), KOKKOS_LAMBDA(Index i) {
        const int node = map.nodes(begin + i);
        const Run run = map.run(node);
        int k = first_at_least(map.positions, run.begin, run.end, begin);
        if (map.positions(k) != begin + i) return;
        for (; k < run.end && map.positions(k) < end; ++k) {
          const Index item = block.element(map.positions(k)) - first;
          const int q = block.local_node(map.positions(k));
          for (int e = 0; e <= samples.width(); ++e)
            sums(node, e) += share_of(samples.weight(item, q)) * samples(item, q, e);
        }
      });
}

/// Adds the integral's values at the hits in one block, and then their count, to (point, entry).
void add_at_hits(Pipeline& pipeline, const Integral& integral, int block, std::span<const Hit> hits,
                 std::vector<double>& sums) {
  const DefaultExec& exec = pipeline.exec();
  std::vector<int> cells;
  std::vector<int> variants;
  std::vector<Position> places;
  for (const Hit& hit : hits) {
    variants.push_back(static_cast<int>(cells.size()));
    cells.push_back(hit.cell);
    places.push_back(hit.place);
  }
  const Subdomain subdomain{block, std::ssize(hits),
                            to_device<int*>(exec, "tenon::form::cells", cells, cells.size()),
                            to_device<int*>(exec, "tenon::form::places", variants, cells.size())};
  const Rule rule(pipeline.space().cells()[block], places, true);
  const auto out = allocate<double***>(exec, "tenon::form::probe", hits.size(), 1, sample_size);
  pipeline.run({integral, subdomain, rule, {}, 0, out});
  std::vector<double> samples = to_host(exec, out);
  for (std::size_t k = 0; k < hits.size(); ++k) {
    double* const sample = &samples[k * sample_size];
    const double share = share_of(std::exchange(sample[sample_size - 1], 1));
    for (int e = 0; e < sample_size; ++e)
      sums[Index{hits[k].point} * sample_size + e] += share * sample[e];
  }
}

}  // namespace

void run_at_points(Pipeline& pipeline, Integral integral) {
  const ProfilingRegion region("tenon::evaluate");
  integral.measure.degree = Needs(integral.inputs).data_degree;
  pipeline.check(integral);
  pipeline.at_points(integral, 0, [](const Subdomain&, const Samples&) {});
}

void mean_in_cells(Pipeline& pipeline, Integral integral, const KernelView<double, 2>& by_cell) {
  const ProfilingRegion region("tenon::cell_means");
  integral.measure.degree = pipeline.degree(Needs(integral.inputs).data_degree, integral.inputs);
  pipeline.check(integral);
  const auto average = [&](const Subdomain& subdomain, const Samples& samples) {
    const CellLabels labels = pipeline.labels(integral.measure, subdomain);
    launch_for(
        "tenon::form::cell_means", range(pipeline.exec(), samples.count()),
        KOKKOS_LAMBDA(Index item) {
          const double measure = samples.integral(item, samples.width());
          for (int k = 0; k < samples.width(); ++k)
            by_cell(labels.index_of(samples.items.cell(item)), k) =
                samples.integral(item, k) / measure;
        });
  };
  pipeline.at_points(integral, by_cell.extent(1) + 1, average);
}

void mean_at_nodes(Pipeline& pipeline, Integral integral, const KernelView<double, 2>& by_node) {
  const ProfilingRegion region("tenon::recover");
  const DefaultExec& exec = pipeline.exec();
  const Space& space = pipeline.space();
  const Index width = by_node.extent(1);
  Array<double**> by_cell;
  if (Needs(integral.inputs).data_degree) {
    by_cell = allocate<double**>(exec, "tenon::form::cell_means", space.mesh().num_cells(), width);
    const KernelView means = by_cell;
    mean_in_cells(pipeline, integral, means);
    integral = integral_of_values(KOKKOS_LAMBDA(const Point& p) {
      Mat3 entries;
      for (int k = 0; k < width; ++k) entries[k / 3][k % 3] = means(p.cell(), k);
      return entries;
    });
  }
  pipeline.check(integral, false);
  const auto& map = data_of(space.restriction());
  const auto array = zeros<double**>(exec, "tenon::form::sums", by_node.extent(0), width + 1);
  const KernelView sums = array;
  const auto add = [&](const Subdomain& subdomain, const Samples& samples) {
    add_at_nodes(exec, samples, RestrictionView(map), map.blocks[subdomain.block], sums);
  };
  for (const Subdomain& subdomain : pipeline.domain().subdomains) {
    const CellBlock& block = space.cells()[subdomain.block];
    const Rule rule(block, space.numbering().layout.positions(block.type));
    pipeline.at_points(integral, subdomain, rule, width + 1, add);
    fence(exec, "tenon::form::release_rule");
  }
  launch_for(
      "tenon::form::divide", range(exec, by_node.extent(0)), KOKKOS_LAMBDA(Index node) {
        for (int k = 0; k < width; ++k) by_node(node, k) = sums(node, k) / sums(node, width);
      });
  pipeline.finish();
}

std::vector<Mat3> means_at(Pipeline& pipeline, const Integral& integral,
                           const std::vector<Vec3>& points) {
  // Each has rows of its own in the tables of the bases.
  constexpr std::size_t at_a_time = 2048;
  const ProfilingRegion region("tenon::probe");
  pipeline.check(integral, false);
  const Space& space = pipeline.space();
  const Ranks& ranks = space.mesh().ranks();
  std::vector<double> sums(points.size() * sample_size);
  int block = 0;
  for (std::vector<Hit>& hits : locate_all(space.mesh(), space.cells(), points)) {
    if (ranks.size > 1 && !hits.empty())
      std::erase_if(hits, [&, owners = cell_owners(space, block)](const Hit& hit) {
        return owners[hit.cell] != ranks.rank;
      });
    for (std::size_t first = 0; first < hits.size(); first += at_a_time)
      add_at_hits(pipeline, integral, block,
                  std::span(hits).subspan(first, std::min(at_a_time, hits.size() - first)), sums);
    ++block;
  }
  sums = ranks.sums(sums);
  pipeline.finish();
  std::vector<Mat3> means(points.size());
  for (std::size_t k = 0; k < means.size(); ++k) {
    for (int e = 0; e < 9; ++e)
      means[k][e / 3][e % 3] = sums[k * sample_size + e] / sums[(k + 1) * sample_size - 1];
  }
  return means;
}

}  // namespace tenon::detail
