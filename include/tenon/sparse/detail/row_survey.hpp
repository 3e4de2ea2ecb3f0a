// The first step of a plan: what each row will need, known from its connectivity alone.
#pragma once

#include <tenon/check/error.hpp>
#include <tenon/parallel/multi_reducer.hpp>
#include <tenon/sparse/detail/plan_data.hpp>

namespace tenon::detail {

/// Rows are classed by their candidates: up to 256, whose slots fit a byte, then by factors of 4.
/// Finer classes would split neighbouring rows, which read neighbouring element rows.
inline constexpr int first_class_candidates = 256;
inline constexpr int num_size_classes = 11;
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

  KOKKOS_INLINE_FUNCTION bool leads() const { return candidates > 0 && !follows; }
  /// Rows of one kind share a launch of the fill.
  KOKKOS_INLINE_FUNCTION int kind() const { return 2 * size_class + (repeats ? 1 : 0); }
};

/// A kernel's view of which columns each row node meets.
struct Couplings {
  RestrictionView rows;
  KernelView<const BlockShape> column_blocks;
  KernelView<const int> column_nodes;

  template <class MemorySpace>
  Couplings(const RestrictionData<MemorySpace>& row_data,
            const RestrictionData<MemorySpace>& column_data)
      : rows(row_data), column_blocks(column_data.device_blocks), column_nodes(column_data.nodes) {}

  KOKKOS_FORCEINLINE_FUNCTION Index candidates(int block, Run run) const {
    return Index{run.size()} * column_blocks(block).nodes_per_element;
  }

  /// Candidate t of a run, given both shapes of the run's block.
  KOKKOS_FORCEINLINE_FUNCTION int candidate(const BlockShape& row_block,
                                            const BlockShape& column_block, int run_begin,
                                            int t) const {
    const int k = t / column_block.by_nodes;
    const int element = row_block.element(rows.positions(run_begin + k));
    return column_nodes(column_block.position(element, t - k * column_block.nodes_per_element));
  }

  KOKKOS_FORCEINLINE_FUNCTION Index words(int block, Run run, int slot_bytes) const {
    return divide_up(candidates(block, run) * slot_bytes, Index{slot_word_bytes});
  }

  /// The words that hold a node's slots in the blocks below `end_block`.
  KOKKOS_INLINE_FUNCTION Index words_before(int node, int end_block, int slot_bytes) const {
    Index sum = 0;
    rows.for_each_run(node, [&](int block, Run run) {
      if (block < end_block) sum += words(block, run, slot_bytes);
    });
    return sum;
  }

  KOKKOS_INLINE_FUNCTION bool same_elements(Run a, Run b) const {
    if (a.size() != b.size()) return false;
    for (int k = 0; k < a.size(); ++k) {
      if (rows.element_of(rows.positions(a.begin + k)) !=
          rows.element_of(rows.positions(b.begin + k))) {
        return false;
      }
    }
    return true;
  }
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

/// Fills in all of a RowInfo but its length and first word. Returns false for too many candidates.
KOKKOS_INLINE_FUNCTION bool survey_row(const Couplings& couplings,
                                       const KernelView<const std::uint8_t>& repeats, int node,
                                       RowInfo& row) {
  const RestrictionView& map = couplings.rows;
  Index candidates = 0;
  map.for_each_run(node,
                   [&](int block, Run run) { candidates += couplings.candidates(block, run); });
  if (candidates > max_candidates) return false;
  const Run run = map.run(node);
  row.candidates = static_cast<int>(candidates);
  row.size_class = static_cast<std::uint8_t>(size_class_of(row.candidates));
  row.follows = node > 0 && couplings.same_elements(map.run(node - 1), run);
  for (int k = run.begin; k < run.end && !repeats.empty() && !row.repeats; ++k) {
    row.repeats = repeats(map.element_of(map.positions(k))) != 0;
  }
  return true;
}

template <class Exec, class MemorySpace>
RowSurvey<MemorySpace> survey_rows(const Exec& exec, const RestrictionData<MemorySpace>& row_data,
                                   const RestrictionData<MemorySpace>& column_data) {
  constexpr int too_many = 2 * num_size_classes;  // The bin after the last kind.
  const int num_nodes = row_data.dofs.nodes;
  const int num_blocks = static_cast<int>(row_data.blocks.size());
  RowSurvey<MemorySpace> survey{
      allocate<RowInfo*, MemorySpace>(exec, "tenon::plan::survey", num_nodes)};
  const KernelView rows = survey.rows;
  const KernelView<const std::uint8_t> repeats = column_data.repeats;
  const Couplings couplings(row_data, column_data);

  const MultiReducer<int, Reduction::sum, MemorySpace> counts(exec, "tenon::plan::kind_counts",
                                                              too_many + 1);
  counts.reduce(
      "tenon::plan::survey", range(exec, num_nodes),
      KOKKOS_LAMBDA(Index node, const Bins<int>& bins) {
        RowInfo row{};
        if (!survey_row(couplings, repeats, static_cast<int>(node), row)) bins[too_many] += 1;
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

}  // namespace tenon::detail
