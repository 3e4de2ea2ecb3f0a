// A row's length and slots as a GPU wants them: a group of lanes shares the row.
#pragma once

#include <tenon/parallel/detail/rank_keys.hpp>
#include <tenon/parallel/detail/working_ints.hpp>
#include <tenon/sparse/detail/pattern_launch.hpp>

namespace tenon::detail {

/// The ints that one row works in, sized by the most candidates in its class.
struct PatternScratch {
  /// A hash set of column nodes. Each is replaced by its slot once that is known.
  KernelView<int> table;
  /// By candidate: its place in the table, or `skipped`.
  KernelView<int> places;
  /// By distinct node: the node, and its place in the table.
  KernelView<int> nodes;
  KernelView<int> node_places;
  KernelView<int> length;

  KOKKOS_FORCEINLINE_FUNCTION static int table_size(int candidates) {
    return candidates + candidates / 4 + 1;
  }

  static Index ints(int candidates) { return table_size(candidates) + 3 * candidates + 1; }

  KOKKOS_FORCEINLINE_FUNCTION PatternScratch(const KernelView<int>& all, int candidates)
      : table(all.part(3 * candidates + 1, table_size(candidates))),
        places(all.part(0, candidates)),
        nodes(all.part(candidates, candidates)),
        node_places(all.part(Index{2} * candidates, candidates)),
        length(all.part(Index{3} * candidates, 1)) {}
};

/// Gathers a row's candidates and drops the repeats. Returns how many nodes are left.
template <class Exec>
KOKKOS_FORCEINLINE_FUNCTION int collect_columns(const Lanes<Exec>& lanes,
                                                const Couplings& couplings, int node,
                                                int candidates, const PatternScratch& scratch) {
  constexpr int vacant = -1;
  const int table_size = min(2 * candidates, static_cast<int>(scratch.table.extent(0)));
  lanes.share(table_size, [&](int place) { scratch.table(place) = vacant; });
  if (candidates > 0 && lanes.rank == 0) scratch.length(0) = 0;
  int done = 0;
  if (candidates > 0) {
    // The loads have a loop of their own, so that none waits for an insertion.
    couplings.rows.for_each_run(node, [&](int block, Run run) {
      const BlockShape row_block = couplings.rows.blocks(block);
      const BlockShape column_block = couplings.column_blocks(block);
      const int count = run.size() * column_block.nodes_per_element;
      lanes.share(
          count, [&](int t) { return couplings.candidate(row_block, column_block, run.begin, t); },
          [&](int t, int column) { scratch.places(done + t) = column; });
      done += count;
    });
  }
  lanes.sync();
  lanes.share(candidates, [&](int t) {
    const int column = scratch.places(t);
    if (column == skipped) return;
    int place = hash_place(column, table_size);
    int found = lanes.compare_exchange(scratch.table(place), vacant, column);
    while (found != vacant && found != column) {
      place = place + 1 == table_size ? 0 : place + 1;
      found = lanes.compare_exchange(scratch.table(place), vacant, column);
    }
    scratch.places(t) = place;
    if (found == vacant) {
      const int i = lanes.increment(scratch.length(0));
      scratch.nodes(i) = column;
      scratch.node_places(i) = place;
    }
  });
  lanes.sync();
  return candidates > 0 ? scratch.length(0) : 0;
}

/// Sorts the collected nodes and stores each candidate's slot.
template <class Exec>
KOKKOS_FORCEINLINE_FUNCTION void write_slots(const Lanes<Exec>& lanes, const Couplings& couplings,
                                             int node, int length, Index first_word, bool active,
                                             const PatternScratch& scratch, const Slots& slots) {
  rank_keys(
      lanes, scratch.nodes, length,
      [&](Index i, Index j) { exchange_entries(scratch.node_places, i, j); },
      [&](int i, int slot) { scratch.table(scratch.node_places(i)) = slot; });
  lanes.sync();
  if (!active) return;
  int done = 0;
  couplings.rows.for_each_run(node, [&](int block, Run run) {
    const int count = static_cast<int>(couplings.candidates(block, run));
    slots.from(first_word * slot_word_bytes, [&](const auto& out) {
      using Slot = std::remove_reference_t<decltype(out(0))>;
      lanes.share(count, [&](int t) {
        const int place = scratch.places(done + t);
        out(t) = static_cast<Slot>(place == skipped ? length : scratch.table(place));
      });
    });
    done += count;
    first_word += couplings.words(block, run, slots.bytes());
  });
}

template <class MemorySpace, class Exec>
void find_slots_by_lanes(const Exec& exec, const Machine& machine, const PatternLaunch& launch) {
  // Two short rows share a wave. On an H100 that saves 14% for hex Q1, and costs 23% for hex Q2.
  constexpr int short_row_candidates = 128;
  constexpr int short_row_lanes = 16;
  static_assert(short_row_candidates <= max_counted_keys);
  for_each_with_ints<MemorySpace>(
      "tenon::plan::find_slots", exec, machine, launch.leaders.extent(0),
      launch.most_candidates > short_row_candidates ? machine.wave_width : short_row_lanes,
      PatternScratch::ints(launch.most_candidates),
      KOKKOS_LAMBDA(const Lanes<Exec>& lanes, int item, bool active, const KernelView<int>& ints) {
        const PatternScratch scratch(ints, launch.most_candidates);
        const int node = active ? launch.leaders(item) : 0;
        const int candidates = active ? launch.rows(node).candidates : 0;
        const int length = collect_columns(lanes, launch.couplings, node, candidates, scratch);
        if (!launch.count_only) {
          write_slots(lanes, launch.couplings, node, length, launch.rows(node).first_word, active,
                      scratch, launch.slots);
        }
        if (active && lanes.rank == 0) launch.set_length(node, length);
      });
}

}  // namespace tenon::detail
