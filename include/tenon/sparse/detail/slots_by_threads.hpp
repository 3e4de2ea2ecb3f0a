// A row's length and slots as a CPU wants them. One thread takes the row, in short passes that have
// no branch to guess, and in which no load waits for a store.
#pragma once

#include <tenon/parallel/detail/rank_keys.hpp>
#include <tenon/parallel/detail/working_ints.hpp>
#include <tenon/sparse/detail/pattern_launch.hpp>

namespace tenon::detail {

/// The keys that are ranked side by side, in SIMD lanes.
inline constexpr int rank_tile = 16;
/// Up to this length a row is ranked by counting, which takes length² steps but no branch.
inline constexpr int longest_counted = 2048;

/// The ints that one row works in.
struct ThreadRow {
  /// By candidate: its node, and the candidate that *stands for* all those of that node.
  KernelView<int> columns;
  KernelView<int> stand_ins;
  /// The candidates that stand for a node, and those nodes. The nodes are padded.
  KernelView<int> distinct;
  KernelView<int> nodes;
  /// First a hash table of candidates. Then, by candidate, the slot of each stand-in.
  KernelView<int> table;

  /// A short row's table is so empty that few nodes meet in it.
  KOKKOS_FORCEINLINE_FUNCTION static Index table_size(Index candidates) {
    constexpr Index most_spare = 2048;
    return candidates + min(16 * candidates, most_spare);
  }

  static Index ints(int candidates) {
    return table_size(candidates) + Index{4} * candidates + rank_tile;
  }

  KOKKOS_FORCEINLINE_FUNCTION ThreadRow(const KernelView<int>& all, Index candidates)
      : columns(all.part(0, candidates)),
        stand_ins(all.part(candidates, candidates)),
        distinct(all.part(2 * candidates, candidates)),
        nodes(all.part(3 * candidates, candidates + rank_tile)),
        table(all.part(4 * candidates + rank_tile, table_size(candidates))) {}
};

KOKKOS_FORCEINLINE_FUNCTION void gather_columns(const Couplings& couplings, int node,
                                                const ThreadRow& row) {
  Index done = 0;
  couplings.rows.for_each_run(node, [&](int block, Run run) {
    couplings.for_each_element(block, run, [&](const KernelView<const int>& columns) {
      for (Index j = 0; j < columns.size(); ++j) row.columns(done + j) = columns(j);
      done += columns.size();
    });
  });
}

/// Each candidate signs its place in the table, and the last to do so stands for its node. Those
/// that find another node's candidate there try again, with another hash.
KOKKOS_FORCEINLINE_FUNCTION void choose_stand_ins(const ThreadRow& row) {
  const int count = static_cast<int>(row.columns.size());
  const int size = static_cast<int>(row.table.size());
  const auto& places = row.nodes;
  const auto& waiting = row.distinct;
  for (int t = 0; t < count; ++t) places(t) = hash_place(row.columns(t), size);
  for (int t = 0; t < count; ++t) row.table(places(t)) = t;
  int left = 0;
  for (int t = 0; t < count; ++t) {
    const int found = row.stand_ins(t) = row.table(places(t));
    if (row.columns(found) != row.columns(t)) waiting(left++) = t;
  }
  for (unsigned factor = 3; left > 0; factor = 3 * factor + 2) {
    for (int i = 0; i < left; ++i) {
      places(i) = hash_place(static_cast<unsigned>(row.columns(waiting(i))) * factor, size);
      row.table(places(i)) = waiting(i);
    }
    const int tried = left;
    left = 0;
    for (int i = 0; i < tried; ++i) {
      const int t = waiting(i);
      row.stand_ins(t) = row.table(places(i));
      if (row.columns(row.stand_ins(t)) != row.columns(t)) waiting(left++) = t;
    }
  }
}

/// Returns how many stand-ins there are.
KOKKOS_FORCEINLINE_FUNCTION int list_stand_ins(const ThreadRow& row) {
  const int count = static_cast<int>(row.columns.size());
  int length = 0;
  for (int t = 0; t < count; ++t) {
    const bool stands = row.stand_ins(t) == t;
    row.distinct(length) = t;
    length += stands ? 1 : 0;
  }
  return length;
}

/// Sets the slots of the stand-ins, and returns the row's length.
template <class Exec>
KOKKOS_FORCEINLINE_FUNCTION int rank_stand_ins(const Lanes<Exec>& lanes, const ThreadRow& row) {
  int length = list_stand_ins(row);
  for (int i = 0; i < length; ++i) row.nodes(i) = row.columns(row.distinct(i));
  for (int i = 0; i < length; ++i) {
    if (row.nodes(i) != skipped) continue;
    --length;
    row.table(row.distinct(i)) = length;
    row.nodes(i) = row.nodes(length);
    row.distinct(i) = row.distinct(length);
  }
  if (length > longest_counted) {
    sort_keys(lanes, row.nodes, length,
              [&](Index i, Index j) { exchange_entries(row.distinct, i, j); });
    for (int i = 0; i < length; ++i) row.table(row.distinct(i)) = i;
    return length;
  }
  for (int t = 0; t < rank_tile; ++t) row.nodes(length + t) = 0;
  for (int first = 0; first < length; first += rank_tile) {
    const auto keys = row.nodes.part(first, rank_tile);
    int ranks[rank_tile] = {};
    for (int j = 0; j < length; ++j) {
      const int other = row.nodes(j);
      TENON_KEEP_LOOP
      for (int t = 0; t < rank_tile; ++t) ranks[t] += other < keys(t) ? 1 : 0;
    }
    for (int t = 0; t < min(rank_tile, length - first); ++t)
      row.table(row.distinct(first + t)) = ranks[t];
  }
  return length;
}

KOKKOS_FORCEINLINE_FUNCTION void write_slots(const PatternLaunch& launch, int node,
                                             const ThreadRow& row) {
  Index word = launch.rows(node).first_word;
  Index done = 0;
  launch.couplings.rows.for_each_run(node, [&](int block, Run run) {
    const auto stand_ins = row.stand_ins.part(done, launch.couplings.candidates(block, run));
    const auto table = row.table;
    launch.slots.from(word * slot_word_bytes, [stand_ins, table](const auto out) {
      using Slot = std::remove_reference_t<decltype(out(0))>;
      for (Index t = 0; t < stand_ins.size(); ++t) out(t) = static_cast<Slot>(table(stand_ins(t)));
    });
    done += stand_ins.size();
    word += launch.couplings.words(block, run, launch.slots.bytes());
  });
}

template <class MemorySpace, class Exec>
void find_slots_by_threads(const Exec& exec, const Machine& machine, const PatternLaunch& launch) {
  for_each_with_ints<MemorySpace>(
      "tenon::plan::find_slots", exec, machine, launch.leaders.extent(0), 1,
      ThreadRow::ints(launch.most_candidates),
      KOKKOS_LAMBDA(const Lanes<Exec>& lanes, int item, bool active, const KernelView<int>& ints) {
        if (!active) return;
        const int node = launch.leaders(item);
        const ThreadRow row(ints, launch.rows(node).candidates);
        gather_columns(launch.couplings, node, row);
        choose_stand_ins(row);
        launch.set_length(node, rank_stand_ins(lanes, row));
        if (!launch.count_only) write_slots(launch, node, row);
      });
}

}  // namespace tenon::detail
