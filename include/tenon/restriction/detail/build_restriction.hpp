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

/// Sets `plain_connectivity` and `hubs`.
template <class Exec, class MemorySpace>
void class_nodes(const Exec& exec, RestrictionData<MemorySpace>& data) {
  const RestrictionView map(data);
  const int nodes = data.dofs.nodes;
  const auto plain = KOKKOS_LAMBDA(Index node) {
    const int own = map.run(static_cast<int>(node)).size();
    return is_hub(own) ? 0 : own;
  };
  data.plain_connectivity =
      is_hub(data.max_connectivity)
          ? static_cast<int>(largest("tenon::restriction::connectivity", exec, nodes, plain))
          : data.max_connectivity;
  for (Index above = most_plain_connectivity; above < data.max_connectivity;
       above *= hub_class_factor) {
    // It is 0 outside the class.
    const auto connectivity = KOKKOS_LAMBDA(Index node) {
      const int own = map.run(static_cast<int>(node)).size();
      return own > above && own <= above * hub_class_factor ? own : 0;
    };
    const auto belongs = KOKKOS_LAMBDA(Index node) { return connectivity(node) > 0; };
    const Index most = largest("tenon::restriction::connectivity", exec, nodes, connectivity);
    if (most == 0) continue;
    const auto array =
        allocate<int*, MemorySpace>(exec, "tenon::restriction::hubs",
                                    total("tenon::restriction::count_hubs", exec, nodes, belongs));
    const KernelView hubs = array;
    lay_out(
        "tenon::restriction::list_hubs", exec, nodes, belongs,
        KOKKOS_LAMBDA(Index node, Index before, Index listed) {
          if (listed != 0) hubs(before) = static_cast<int>(node);
        });
    data.hubs.push_back({static_cast<int>(most), array});
  }
}

/// Sets `page_bits` and `page_blocks`. With so many pages, few of them hold the end of a block.
template <class Exec, class MemorySpace>
void index_blocks(const Exec& exec, RestrictionData<MemorySpace>& data) {
  constexpr Index pages_a_block = 32;
  const Index positions = data.blocks.back().end_position();
  while (positions >> data.page_bits > pages_a_block * std::ssize(data.blocks)) ++data.page_bits;
  std::vector<int> firsts((positions >> data.page_bits) + 2);
  int block = 0;
  for (Index page = 0; page < std::ssize(firsts); ++page) {
    while (block + 1 < std::ssize(data.blocks) &&
           data.blocks[block].end_position() <= page << data.page_bits) {
      ++block;
    }
    firsts[page] = block;
  }
  data.page_blocks =
      to_device<int*, MemorySpace>(exec, "tenon::restriction::page_blocks", firsts, firsts.size());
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
  class_nodes(exec, data);
  if (data.blocks.size() > 1) index_blocks(exec, data);
  return data;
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
