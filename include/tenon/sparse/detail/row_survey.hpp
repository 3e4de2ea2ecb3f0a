// The first step of a plan: what each row will need, known from its connectivity alone.
#pragma once

#include <tenon/check/error.hpp>
#include <tenon/parallel/multi_reducer.hpp>
#include <tenon/sparse/detail/couplings.hpp>

namespace tenon::detail {

/// Rows are classed by their candidates: up to 256, whose slots fit a byte, then by factors of 4.
/// In a caller's graph they are classed by their length, plus one for the slot of a skipped column.
/// Finer classes would split neighbouring rows, which read neighbouring element rows.
inline constexpr int first_class_candidates = 256;
inline constexpr int num_size_classes = 10;
inline constexpr int max_candidates = first_class_candidates << (2 * (num_size_classes - 1));

KOKKOS_INLINE_FUNCTION constexpr int size_class_of(int candidates) {
  int size_class = 0;
  while (candidates > first_class_candidates << (2 * size_class)) ++size_class;
  return size_class;
}

KOKKOS_INLINE_FUNCTION constexpr int slot_bytes_of(int size_class) {
  return size_class == 0 ? 1 : size_class <= size_class_of(1 << 16) ? 2 : 4;
}

struct alignas(16) RowInfo {
  int candidates;
  /// Distinct column nodes, once they are counted.
  int length;
  std::uint32_t first_word;
  std::uint8_t size_class;
  /// The node before has the same elements, so the two share their columns and their slots.
  bool follows;
  bool repeats;
  bool skips;

  KOKKOS_INLINE_FUNCTION bool leads() const { return candidates > 0 && !follows; }
  /// Rows of one kind share a launch of the fill.
  KOKKOS_INLINE_FUNCTION int kind() const { return 2 * size_class + (repeats ? 1 : 0); }
};

template <class MemorySpace>
struct RowSurvey {
  /// By row node.
  Array<RowInfo*, MemorySpace> rows;
  /// How many row nodes are of each kind. Those in no element are of none.
  std::vector<int> kind_counts = {};
  Index slot_words = 0;

  bool has_size_class(std::size_t size_class) const {
    return kind_counts[2 * size_class] + kind_counts[2 * size_class + 1] > 0;
  }
};

/// Returns the number of element-matrix entries, which bounds the nonzeros.
template <class MemorySpace>
double check_same_elements(const ElementShapes<MemorySpace>& rows,
                           const ElementShapes<MemorySpace>& columns) {
  if (rows.blocks.size() != columns.blocks.size()) {
    fail("AssemblyPlan: the rows have ", rows.blocks.size(), " element blocks and the columns ",
         columns.blocks.size(), "; both must describe the same elements");
  }
  double entries = 0;
  for (int b = 0; b < static_cast<int>(rows.blocks.size()); ++b) {
    if (rows.blocks[b].elements != columns.blocks[b].elements) {
      fail("AssemblyPlan: in block ", b, " the rows have ", rows.blocks[b].elements,
           " elements and the columns ", columns.blocks[b].elements,
           "; both must describe the same elements");
    }
    entries += static_cast<double>(rows.blocks[b].elements) * rows.local_dofs(b).size() *
               columns.local_dofs(b).size();
  }
  return entries;
}

template <class MemorySpace>
void check_format(MatrixFormat format, const ElementShapes<MemorySpace>& rows,
                  const ElementShapes<MemorySpace>& columns) {
  if (format == MatrixFormat::csr) return;
  if (rows.is_spelled_out || columns.is_spelled_out) {
    fail(
        "AssemblyPlan: block CSR joins nodes, but a table with a component stride holds dofs; give "
        "a table of nodes");
  }
  if (rows.components.count != columns.components.count) {
    fail("AssemblyPlan: block CSR has square blocks, but the rows have ", rows.components.count,
         " components and the columns ", columns.components.count);
  }
  if (rows.components.count > 1 && (rows.components.ordering != Ordering::interleaved ||
                                    columns.components.ordering != Ordering::interleaved)) {
    fail(
        "AssemblyPlan: block CSR keeps a node's dofs together, so the components must be "
        "Ordering::interleaved");
  }
}

/// What a survey knows of the columns.
struct ColumnFacts {
  KernelView<const std::uint8_t> repeats;
  KernelView<const std::uint8_t> skips;
  /// By row node, in a caller's graph. Empty if the plan makes its own.
  KernelView<const int> given_lengths;
};

/// Fills in a RowInfo but for its first word and, in the plan's own graph, its length. Returns
/// false for too many candidates.
KOKKOS_INLINE_FUNCTION bool survey_row(const Couplings& couplings, const ColumnFacts& columns,
                                       int node, RowInfo& row) {
  const RestrictionView& map = couplings.rows;
  const Index candidates = couplings.candidates(node);
  if (candidates > max_candidates) return false;
  const Run run = map.run(node);
  row.candidates = static_cast<int>(candidates);
  if (columns.given_lengths.empty()) {
    row.size_class = static_cast<std::uint8_t>(size_class_of(row.candidates));
    row.follows = node > 0 && couplings.same_elements(map.run(node - 1), run);
  } else {
    row.length = columns.given_lengths(node);
    row.size_class = static_cast<std::uint8_t>(size_class_of(row.length + 1));
  }
  const auto at_some_element = [&](const KernelView<const std::uint8_t>& marks) {
    for (int k = run.begin; k < run.end && !marks.empty(); ++k) {
      if (marks(map.element_of(map.positions(k))) != 0) return true;
    }
    return false;
  };
  row.repeats = at_some_element(columns.repeats);
  row.skips = at_some_element(columns.skips);
  return true;
}

template <class Exec, class MemorySpace>
RowSurvey<MemorySpace> survey_rows(const Exec& exec, const RestrictionData<MemorySpace>& row_data,
                                   const ElementShapes<MemorySpace>& column_data,
                                   const KernelView<const int>& given_lengths = {}) {
  constexpr int too_many = 2 * num_size_classes;  // The bin after the last kind.
  const int num_nodes = row_data.dofs.nodes;
  const int num_blocks = static_cast<int>(row_data.blocks.size());
  RowSurvey<MemorySpace> survey{
      allocate<RowInfo*, MemorySpace>(exec, "tenon::plan::survey", num_nodes)};
  const KernelView rows = survey.rows;
  const ColumnFacts columns{column_data.repeats, column_data.skips, given_lengths};
  const Couplings couplings(row_data, column_data);

  const MultiReducer<int, Reduction::sum, MemorySpace> counts(exec, "tenon::plan::kind_counts",
                                                              too_many + 1);
  counts.reduce(
      "tenon::plan::survey", range(exec, num_nodes),
      KOKKOS_LAMBDA(Index node, const Bins<int>& bins) {
        RowInfo row{};
        if (!survey_row(couplings, columns, static_cast<int>(node), row)) bins[too_many] += 1;
        if (row.candidates > 0) bins[row.kind()] += 1;
        rows(node) = row;
      });
  survey.kind_counts = to_host(exec, counts.values());
  if (survey.kind_counts[too_many] > 0) {
    fail("AssemblyPlan: overflow: the elements at one row hold more than ", max_candidates,
         " column nodes in all");
  }

  const auto words = KOKKOS_LAMBDA(Index node) {
    return couplings.words_before(static_cast<int>(node), num_blocks,
                                  slot_bytes_of(rows(node).size_class));
  };
  survey.slot_words = lay_out(
      "tenon::plan::place_slots", exec, num_nodes,
      KOKKOS_LAMBDA(Index node) { return rows(node).follows ? 0 : words(node); },
      KOKKOS_LAMBDA(Index node, Index before, Index) {
        rows(node).first_word =
            static_cast<std::uint32_t>(rows(node).follows ? before - words(node) : before);
      });
  return survey;
}

template <class Exec, class MemorySpace>
Array<std::uint64_t*, MemorySpace> allocate_slots(const Exec& exec,
                                                  const RowSurvey<MemorySpace>& survey) {
  constexpr Index max_slot_words = std::numeric_limits<std::uint32_t>::max();
  if (survey.slot_words > max_slot_words) {
    fail("AssemblyPlan: overflow: the plan needs ", survey.slot_words * slot_word_bytes,
         " bytes of slots, and can address ", max_slot_words * slot_word_bytes);
  }
  return allocate<std::uint64_t*, MemorySpace>(exec, "tenon::plan::slots", survey.slot_words);
}

}  // namespace tenon::detail
