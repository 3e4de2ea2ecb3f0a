// The form in which you hand Tenon a sparsity pattern of your own to assemble into.
#pragma once

#include <type_traits>

namespace tenon {

/// CSR arrays that the caller owns, as two Views. Row r has the columns from `entries(row_map(r))`
/// up to `entries(row_map(r + 1))`, in any order.
template <class RowMap, class Entries>
struct CsrGraph {
  RowMap row_map;
  Entries entries;
};

template <class RowMap, class Entries>
CsrGraph(RowMap, Entries) -> CsrGraph<RowMap, Entries>;

/// A CsrGraph, or the `graph` of a KokkosSparse::CrsMatrix.
template <class Graph>
concept IsCsrGraph = requires(const Graph& graph) {
  graph.row_map;
  graph.entries;
};

namespace detail {

template <class Graph>
using OffsetOf = typename std::remove_cvref_t<decltype(Graph::row_map)>::non_const_value_type;

}  // namespace detail
}  // namespace tenon
