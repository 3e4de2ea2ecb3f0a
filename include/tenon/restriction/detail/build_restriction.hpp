// From a caller's element blocks to a checked copy and its transpose.
#pragma once

#include <tenon/parallel/detail/buckets.hpp>
#include <tenon/restriction/detail/read_blocks.hpp>
#include <tenon/restriction/detail/restriction_data.hpp>

namespace tenon::detail {

/// Marks the elements that hold a node twice: they are neighbours in that node's run.
template <class Exec, class MemorySpace>
Array<std::uint8_t*, MemorySpace> find_repeats(const Exec& exec,
                                               const RestrictionData<MemorySpace>& data) {
  const RestrictionView map(data);
  const auto is_repeat = KOKKOS_LAMBDA(Index k) {
    return k > 0 && map.element_of(map.positions(k)) == map.element_of(map.positions(k - 1)) &&
           map.nodes(map.positions(k)) == map.nodes(map.positions(k - 1));
  };
  const Index count = map.positions.extent(0);
  if (largest("tenon::restriction::any_repeats", exec, count, is_repeat) == 0) return {};
  auto array =
      zeros<std::uint8_t*, MemorySpace>(exec, "tenon::restriction::repeats", data.num_elements());
  const KernelView repeats = array;
  launch_for(
      "tenon::restriction::mark_repeats", range(exec, count), KOKKOS_LAMBDA(Index k) {
        if (is_repeat(k)) repeats(map.element_of(map.positions(k))) = 1;
      });
  fence(exec, "tenon::restriction::ready");
  return array;
}

/// With `spell_out`, or with a stride, each dof becomes a node of its own.
template <class Exec, class MemorySpace>
RestrictionData<MemorySpace> build_restriction(const Exec& exec,
                                               const std::vector<ElementBlock<MemorySpace>>& blocks,
                                               Index size, const Numbering& numbering,
                                               bool spell_out) {
  const ProfilingRegion region("tenon::ElementRestriction");
  const EntryReader reader("ElementRestriction", size, numbering, spell_out);
  if (reader.numbers() > max_dofs / reader.kept().count) {
    fail("ElementRestriction: overflow: ", reader.numbers(), " nodes of ", reader.kept().count,
         " components are more than ", max_dofs, " dofs; for larger column numbers, use ",
         "ElementColumns");
  }
  RestrictionData<MemorySpace> data{read_blocks<int>("ElementRestriction", exec, blocks, reader)};
  data.dofs = {static_cast<int>(reader.numbers()), reader.kept()};
  const auto transpose = sort_into_buckets<MemorySpace>(exec, data.nodes, data.dofs.nodes);
  data.offsets = transpose.offsets;
  data.positions = transpose.members;
  data.max_connectivity = transpose.largest;
  data.repeats = find_repeats(exec, data);
  return data;
}

/// The numbering that reads `as_blocks(data)` as `data`.
template <class MemorySpace>
Numbering numbering_of(const RestrictionData<MemorySpace>& data) {
  return {data.components, std::nullopt, OutOfRange::skip};
}

/// The same restriction with one component.
template <class Exec, class MemorySpace>
RestrictionData<MemorySpace> spelled_out(const Exec& exec,
                                         const RestrictionData<MemorySpace>& data) {
  if (data.components.count == 1) return data;
  return build_restriction(exec, as_blocks(data), data.dofs.nodes, numbering_of(data), true);
}

extern template RestrictionData<DefaultMemory> build_restriction(
    const DefaultExec&, const std::vector<ElementBlock<DefaultMemory>>&, Index, const Numbering&,
    bool);

}  // namespace tenon::detail
