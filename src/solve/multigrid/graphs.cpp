// The graphs of products and transposes.
#include <tenon/parallel/detail/buckets.hpp>

#include "make_graph.hpp"

namespace tenon::detail::multigrid {
namespace {

struct ProductColumns {
  GraphRows left;
  GraphRows right;

  TENON_INLINE int groups(Index row) const { return left.length(row); }
  template <class Visit>
  TENON_INLINE void for_each(Index row, int group, const Visit& visit) const {
    const int inner = left.column(row, group);
    for (Index k = right.offsets(inner), end = right.offsets(inner + 1); k < end; ++k)
      visit(right.columns(k));
  }
};

Array<Index*> widened(const DefaultExec& exec, const Array<int*>& offsets) {
  auto array = allocate<Index*>(exec, "tenon::multigrid::offsets", offsets.size());
  const KernelView narrow = offsets;
  const KernelView wide = array;
  launch_for(
      "tenon::multigrid::widen_offsets", range(exec, wide.size()),
      KOKKOS_LAMBDA(Index i) { wide(i) = narrow(i); });
  fence(exec, "tenon::multigrid::widen_offsets");
  return array;
}

}  // namespace

Graph product_graph(const DefaultExec& exec, const Graph& left, const Graph& right) {
  return make_graph(exec, left.rows(), right.num_columns, left.entries(),
                    ProductColumns{left, right});
}

Transpose transposed(const DefaultExec& exec, const Graph& graph) {
  if (graph.entries() > INT_MAX)
    fail("solve: a matrix to transpose has ", graph.entries(), " entries; the limit is ", INT_MAX);
  const auto buckets = sort_into_buckets<DefaultMemory>(exec, graph.columns, graph.num_columns);
  const auto row_array = allocate<int*>(exec, "tenon::multigrid::rows", graph.entries());
  const auto column_array = allocate<int*>(exec, "tenon::multigrid::columns", graph.entries());
  const GraphRows from = graph;
  const KernelView rows = row_array;
  const KernelView columns = column_array;
  const KernelView places = buckets.members;
  launch_for(
      "tenon::multigrid::rows_of_entries", range(exec, graph.rows()), KOKKOS_LAMBDA(Index row) {
        for (Index k = from.offsets(row); k < from.offsets(row + 1); ++k)
          rows(k) = static_cast<int>(row);
      });
  launch_for(
      "tenon::multigrid::transpose", range(exec, places.size()), KOKKOS_LAMBDA(Index k) {
        columns(k) = rows(places(k));
        places(k) -= static_cast<int>(from.offsets(columns(k)));
      });
  return {{widened(exec, buckets.offsets), column_array, graph.rows()}, buckets.members};
}

}  // namespace tenon::detail::multigrid
