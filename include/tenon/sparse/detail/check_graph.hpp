// Checks on a caller's graph, and on the matrix that a fill is given.
#pragma once

#include <tenon/check/assert.hpp>
#include <tenon/check/error_record.hpp>
#include <tenon/restriction/detail/element_data.hpp>
#include <tenon/restriction/detail/integer_table.hpp>
#include <tenon/sparse/csr_graph.hpp>
#include <tenon/sparse/detail/row_survey.hpp>

namespace tenon::detail {

template <class View>
void require_contiguous(const char* caller, const View& view) {
  if (view.extent(0) > 1 && view.stride(0) != 1) {
    fail(caller, ": '", view.label(), "' has a stride of ", view.stride(0), "; it must be 1");
  }
}

/// A caller's graph. Its row map is shared, never copied.
template <class MemorySpace>
struct GivenGraph {
  RowMap row_map;
  IntegerTable entries;
  std::shared_ptr<const void> row_map_owner;
  /// With checks on, a fill reads the entries again, so the plan keeps their View.
  std::shared_ptr<const void> entries_owner;

  template <IsCsrGraph Graph>
  explicit GivenGraph(const Graph& graph) : entries(graph.entries) {
    using Offsets = std::remove_cvref_t<decltype(graph.row_map)>;
    using Entries = std::remove_cvref_t<decltype(graph.entries)>;
    static_assert(rank_of<Offsets> == 1 && rank_of<Entries> == 1 &&
                      std::is_integral_v<typename Entries::value_type>,
                  "Tenon: a graph's row_map and entries are integer Views of rank 1.");
    using Exec = typename MemorySpace::execution_space;
    static_assert(can_access<Exec, typename Offsets::memory_space> &&
                      can_access<Exec, typename Entries::memory_space>,
                  "Tenon: a graph must be in the restriction's memory space.");
    require_contiguous("AssemblyPlan", graph.row_map);
    const auto offsets =
        std::make_shared<Array<const OffsetOf<Graph>*, MemorySpace>>(graph.row_map);
    row_map = RowMap(*offsets);
    row_map_owner = offsets;
    if constexpr (bounds_check) entries_owner = std::make_shared<Entries>(graph.entries);
  }
};

KOKKOS_INLINE_FUNCTION bool is_sound_row(Index row, Index begin, Index end, int num_rows,
                                         Index entries) {
  return (row == 0 ? begin == 0 : begin >= 0) && begin <= end &&
         (row + 1 == num_rows ? end == entries : end <= entries);
}

template <class Exec>
Index offset_on_host(const Exec& exec, const RowMap& row_map, Index row) {
  return total(
      "tenon::plan::read_offset", exec, 1, KOKKOS_LAMBDA(Index) { return row_map(row); });
}

/// Each row's length. Throws unless the row map cuts the entries into `num_rows` rows.
template <class Exec, class MemorySpace>
Array<int*, MemorySpace> row_lengths(const Exec& exec, const GivenGraph<MemorySpace>& graph,
                                     int num_rows, MatrixFormat format) {
  const RowMap row_map = graph.row_map;
  if (max(row_map.size() - 1, Index{0}) != num_rows) {
    fail("AssemblyPlan: the graph's row map has ", row_map.size(), " offsets, but the ", num_rows,
         format == MatrixFormat::csr ? " rows" : " nodes", " of the restriction need ",
         Index{num_rows} + 1);
  }
  auto array = allocate<int*, MemorySpace>(exec, "tenon::plan::row_lengths", num_rows);
  const KernelView lengths = array;
  const Index entries = graph.entries.rows();
  const ErrorRecord<MemorySpace> record(exec);
  const ErrorReporter errors = record.reporter();
  launch_for(
      "tenon::plan::check_row_map", range(exec, num_rows), KOKKOS_LAMBDA(Index row) {
        const auto begin = row_map(row);
        const auto end = row_map(row + 1);
        if (!is_sound_row(row, begin, end, num_rows, entries) || end - begin >= max_candidates) {
          errors.report(row);
        } else {
          lengths(row) = static_cast<int>(end - begin);
        }
      });
  const auto row = record.take(exec);
  if (!row) return array;
  const Index begin = offset_on_host(exec, row_map, *row);
  const Index end = offset_on_host(exec, row_map, *row + 1);
  if (is_sound_row(*row, begin, end, num_rows, entries)) {
    fail("AssemblyPlan: overflow: row ", *row, " of the graph has ", end - begin,
         " entries; a row may have at most ", max_candidates - 1);
  }
  fail("AssemblyPlan: row ", *row, " of the graph runs from offset ", begin, " to ", end,
       "; offsets must ascend, from 0 to the graph's ", entries, " entries");
}

/// Sets the plan's row hashes if `is_first`, and otherwise aborts where a row no longer has its
/// own.
template <class Exec, class MemorySpace>
void hash_rows(const Exec& exec, const PlanData<MemorySpace>& plan, bool is_first) {
  const RowMap row_map = plan.row_map;
  const KernelView hashes = plan.row_hashes;
  const IntegerTable entries = plan.given_entries;
  if (hashes.empty()) return;
  launch_for(
      "tenon::plan::check_graph", range(exec, hashes.size()), KOKKOS_LAMBDA(Index row) {
        auto hash = static_cast<std::uint64_t>(row_map(row));
        for (Index k = row_map(row); k < row_map(row + 1); ++k)
          hash = (hash + static_cast<std::uint64_t>(entries(k, 0)) + 1) * 0x9E3779B97F4A7C15U;
        if (is_first) hashes(row) = hash;
        TENON_REQUIRE(hashes(row) == hash,
                      "row {} of the graph has changed since it was planned; sort a graph before "
                      "you plan it, or make a new plan",
                      row);
      });
}

/// The values of `matrix`, which is a CrsMatrix or a BsrMatrix on the plan's graph, or a View of
/// values alone.
template <class Exec, class MemorySpace, class Matrix>
auto checked_values(const Exec& exec, const char* caller, const PlanData<MemorySpace>& plan,
                    const Matrix& matrix) {
  if constexpr (Kokkos::is_view<Matrix>::value) {
    using Value = typename Matrix::value_type;
    static_assert(!std::is_const_v<Value>, "Tenon: a fill needs values that it can write.");
    require_view<Exec, Value, 1, Matrix>();
    static_assert(can_access<Exec, MemorySpace>,
                  "Tenon: the execution space cannot reach the plan's memory space.");
    require_contiguous(caller, matrix);
    if (static_cast<Index>(matrix.size()) != plan.nonzeros) {
      fail(caller, ": '", matrix.label(), "' has ", matrix.size(), " values, but the graph has ",
           plan.nonzeros / plan.block_values(), " entries",
           plan.block_size() > 1 ? concatenate(" of ", plan.block_values(), " values each") : "");
    }
    if constexpr (bounds_check) hash_rows(exec, plan, false);
    return KernelView<Value>(matrix);
  } else {
    static_assert(
        requires { matrix.graph; },
        "Tenon: a fill writes a CrsMatrix, a BsrMatrix or a Kokkos::View of values. Only a "
        "BatchedFill takes several, in a std::tuple or a std::array.");
    static_assert(
        !requires { matrix.block_row(0).full_row_in_block_row(0); },
        "Tenon: a BlockCrsMatrix orders its values otherwise than block CSR; fill a "
        "BsrMatrix or a View of values.");
    int block_size = 1;
    if constexpr (requires { matrix.blockDim(); }) block_size = static_cast<int>(matrix.blockDim());
    if (block_size != plan.block_size()) {
      fail(caller, ": the matrix has blocks of size ", block_size, ", and the plan of size ",
           plan.block_size(),
           "; a plan for MatrixFormat::block_csr has the size of the "
           "restriction's components, and any other 1");
    }
    if (static_cast<const void*>(matrix.graph.row_map.data()) != plan.row_map.data() ||
        static_cast<const void*>(matrix.graph.entries.data()) != plan.entries_address) {
      fail(caller,
           ": the matrix does not share this plan's graph; make the plan from the matrix's "
           "graph, or the matrix with the plan's make_matrix");
    }
    return checked_values(exec, caller, plan, matrix.values);
  }
}

}  // namespace tenon::detail
