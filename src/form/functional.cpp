#include "functional.hpp"

#include <tenon/mesh/detail/part.hpp>

namespace tenon::detail {
namespace {

/// The rank of the cell on one side of a piece's items. It is 0 unless the mesh is a part.
class ItemRanks {
 public:
  ItemRanks(const Space& space, const Piece& piece, Index first)
      : items_(piece, first),
        order_(data_of(space).cell_order[piece.block]),
        first_cell_(data_of(space.restriction()).blocks[piece.block].first_element) {
    if (const Part* const part = data_of(space.mesh()).part.get()) owners_ = part->device_owners;
  }

  TENON_INLINE int operator()(Index item) const {
    return owners_.empty() ? 0 : owners_(first_cell_ + order_(items_.cell(item)));
  }

 private:
  Items items_;
  KernelView<const int> order_;
  KernelView<const int> owners_;
  int first_cell_;
};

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
double weighted_sum(const Pipeline& pipeline, const Piece& piece, const Samples& samples) {
  const int rank = ranks_of(pipeline.space().mesh()).rank;
  const ItemRanks inside(pipeline.space(), piece, samples.first);
  const ItemRanks outside(pipeline.space(), piece.side(piece.outside ? 1 : 0), samples.first);
  const auto array = allocate<double*>(pipeline.exec(), "tenon::form::item_sums", samples.count());
  const KernelView sums = array;
  launch_for(
      "tenon::form::integrate", range(pipeline.exec(), samples.count()), KOKKOS_LAMBDA(Index item) {
        double sum = 0;
        for (int q = 0; q < samples.values.extent(1); ++q)
          sum += samples.weight(item, q) * samples.values(item, q, 0);
        sums(item) = min(inside(item), outside(item)) == rank ? sum : 0;
      });
  return ordered_sum(pipeline.exec(), array);
}

}  // namespace

double sum_functionals(Pipeline& pipeline, const Integrals& all) {
  for (const Integral& integral : all) pipeline.check(integral);
  double total = 0;
  for (const Integral& integral : all) {
    for (const Piece& piece : pipeline.domain(integral.measure).pieces) {
      pipeline.at_points(
          integral, piece, pipeline.rule(integral.measure, piece), 2,
          [&](const Samples& samples) { total += weighted_sum(pipeline, piece, samples); });
    }
  }
  pipeline.finish();
  return ranks_of(pipeline.space().mesh()).sum(total);
}

}  // namespace tenon::detail
