// The launches of the restriction's transpose: one for the ordinary nodes, and one for each class
// of hubs.
#pragma once

#include <tenon/restriction/detail/block_sources.hpp>
#include <tenon/restriction/detail/sum_at_nodes.hpp>

namespace tenon::detail {

/// Nodes, with the parts of their runs that lie between two positions.
struct NodesOfBlocks {
  int count;
  /// Empty for the nodes from 0 on.
  KernelView<const int> list;
  int first_position;
  int end_position;
  bool has_all_positions;
  bool leaves_hubs = false;

  Index size() const { return count; }

  KOKKOS_FORCEINLINE_FUNCTION NodeRun operator()(const RestrictionView& map, int number) const {
    const int node = list.empty() ? number : list(number);
    const Run all = map.run(node);
    return {node, has_all_positions ? all : map.run(node, first_position, end_position),
            leaves_hubs && is_hub(all.size())};
  }
};

/// Sums the `blocks` from `first` on, which are at most `Capacity`.
template <int Capacity, class Exec, class MemorySpace, class Terms, class Scalar>
void sum_some_blocks(const Exec& exec, const Machine& machine,
                     const RestrictionData<MemorySpace>& data, int first,
                     std::span<const Terms> blocks, const StridedView<Scalar>& vector,
                     Update update) {
  // On an H100, sharing makes tet P1, with 24 elements at a node, 2.6 times as fast. It would make
  // hex Q1, with 8, 1.7 times as slow.
  constexpr int shared_connectivity = 16;
  constexpr int sharing_lanes = 4;
  const NodesOfBlocks all{data.dofs.nodes,
                          {},
                          data.blocks[first].first_position,
                          data.blocks[first + blocks.size() - 1].end_position(),
                          blocks.size() == data.blocks.size()};
  // Only the first block may overwrite: the others continue its sums.
  SumInputs<NodesOfBlocks, NodeTerms<Terms, Capacity>> inputs{
      all,
      {machine, data, first, data.blocks[first], blocks},
      data.dofs,
      vector,
      first == 0 ? update : Update::add};
  std::vector<DenseBlock<Scalar>> pages;  // A host has finished when its launch returns.
  inputs.terms.index_pages(static_cast<int>(blocks.size()), pages);
  if (inputs.size() == 0 || !can_sum_in_scratch(machine, inputs.terms))
    return sum_in_registers(exec, machine, inputs);
  inputs.nodes.leaves_hubs = true;
  if (all.end_position - all.first_position >= shared_connectivity * all.size()) {
    sum_in_scratch(exec, machine, inputs, sharing_lanes, data.plain_connectivity);
  } else {
    sum_in_registers(exec, machine, inputs);
  }
  inputs.nodes.leaves_hubs = false;
  for (const HubClass<MemorySpace>& hubs : data.hubs) {
    inputs.nodes.list = hubs.nodes;
    inputs.nodes.count = hubs.nodes.extent_int(0);
    sum_in_scratch(exec, machine, inputs, machine.wave_width, hubs.max_connectivity);
  }
}

template <class Exec, class MemorySpace, class Terms, class Scalar>
void sum_block(const Exec& exec, const Machine& machine, const RestrictionData<MemorySpace>& data,
               int block, const Terms& terms, const StridedView<Scalar>& vector, Update update) {
  sum_some_blocks<1>(exec, machine, data, block, std::span(&terms, 1), vector, update);
}

/// All blocks, whose terms have one type.
template <class Exec, class MemorySpace, class Terms, class Scalar>
void sum_blocks(const Exec& exec, const Machine& machine, const RestrictionData<MemorySpace>& data,
                const std::vector<Terms>& blocks, const StridedView<Scalar>& vector,
                Update update) {
  for_each_launch(blocks, [&](auto capacity, int first, std::span<const Terms> some) {
    sum_some_blocks<decltype(capacity)::value>(exec, machine, data, first, some, vector, update);
  });
}

extern template void sum_block(const DefaultExec&, const Machine&,
                               const RestrictionData<DefaultMemory>&, int,
                               const StoredTerms<double, 2>&, const StridedView<double>&, Update);
extern template void sum_blocks(const DefaultExec&, const Machine&,
                                const RestrictionData<DefaultMemory>&,
                                const std::vector<StoredTerms<double, 2>>&,
                                const StridedView<double>&, Update);

/// The same from whatever a caller may pass: element vectors at rank 2, and matrices at rank 3.
template <int Rank, class Exec, class MemorySpace, class Sources, class Scalar>
void sum_sources(const Exec& exec, const Machine& machine, const RestrictionData<MemorySpace>& data,
                 const Sources& sources, const StridedView<Scalar>& vector, Update update) {
  if constexpr (IsContainer<Sources>) {
    std::vector<decltype(terms_of<Scalar, Rank>(*sources.begin()))> blocks;
    blocks.reserve(data.blocks.size());
    for (const auto& source : sources) blocks.push_back(terms_of<Scalar, Rank>(source));
    sum_blocks(exec, machine, data, blocks, vector, update);
  } else {
    for_each_source(sources, [&]<class Source>(int block, const Source& source) {
      if constexpr (IsArray<Source> || is_accessor<Source, Scalar, Rank>)
        sum_block(exec, machine, data, block, terms_of<Scalar, Rank>(source), vector, update);
    });
  }
}

}  // namespace tenon::detail
