// The integrals that give a number. On one rank they have the same bits for any thread count.
#include <tenon/form/assembler.hpp>
#include <tenon/mesh/detail/part.hpp>

namespace tenon::detail {
namespace {

/// It sums in place, in an order that only their number decides. Kokkos' reductions have another
/// for each thread count.
double ordered_sum(const DefaultExec& exec, const Array<double*>& array) {
  constexpr Index at_a_time = 64;
  const KernelView terms = array;
  for (Index count = terms.size(); count > 1; count = divide_up(count, at_a_time)) {
    const Index sums = divide_up(count, at_a_time);
    launch_for(
        "tenon::form::ordered_sum", range(exec, sums), KOKKOS_LAMBDA(Index i) {
          double sum = 0;
          for (Index k = i; k < count; k += sums) sum += terms(k);
          terms(i) = sum;
        });
  }
  return entry_on_host(exec, array, 0);
}

/// Over this rank's items. An interior facet counts for the lower of its two.
double weighted_sum(Pipeline& pipeline, const Subdomain& subdomain, const Samples& samples) {
  const Part* const part = pipeline.space().mesh().part();
  const KernelView<const int> owners = part != nullptr ? part->device_owners : Indices();
  const int rank = part != nullptr ? part->ranks.rank : 0;
  const Subdomain& beyond = subdomain.side(subdomain.outside ? 1 : 0);
  const Items items[] = {samples.items, beyond.items(samples.items.first)};
  const CellLabels labels[] = {pipeline.labels({}, subdomain), pipeline.labels({}, beyond)};
  const auto array = allocate<double*>(pipeline.exec(), "tenon::form::item_sums", samples.count());
  const KernelView sums = array;
  launch_for(
      "tenon::form::integrate", range(pipeline.exec(), samples.count()), KOKKOS_LAMBDA(Index item) {
        const auto owner = [&](int k) { return owners(labels[k].index_of(items[k].cell(item))); };
        const bool is_own = owners.empty() || min(owner(0), owner(1)) == rank;
        sums(item) = is_own ? samples.integral(item, 0) : 0;
      });
  return ordered_sum(pipeline.exec(), array);
}

}  // namespace

double sum_functionals(Pipeline& pipeline, const Integrals& all) {
  const ProfilingRegion region("tenon::Assembler::integrate");
  double total = 0;
  for (const Integral& integral : all) {
    pipeline.at_points(integral, 2, [&](const Subdomain& subdomain, const Samples& samples) {
      total += weighted_sum(pipeline, subdomain, samples);
    });
  }
  return pipeline.space().mesh().ranks().sum(total);
}

}  // namespace tenon::detail
