// The restriction's kernel. A wave takes a *tile* of consecutive elements of one block, and its
// lanes write in the order of the output's memory. Nothing is summed, so it needs no scratch.
#pragma once

#include <tenon/parallel/detail/team_shape.hpp>
#include <tenon/restriction/detail/block_array.hpp>
#include <tenon/restriction/detail/restriction_data.hpp>

namespace tenon::detail {

/// A tile has 2 to the power of this many elements: 32, or fewer where they have many dofs.
inline int tile_bits(int dofs) {
  constexpr Index most_entries = 512;
  int bits = 5;
  while (bits > 0 && Index{dofs} << bits > most_entries) --bits;
  return bits;
}

template <class Scalar>
struct GatherTarget {
  BlockArray<Scalar, 2> vectors;
  /// How many tiles the earlier blocks have.
  int first_tile;
};

/// Some consecutive elements, and the vectors of their block.
template <class Scalar>
struct GatherTile {
  BlockShape block;
  int first;
  int count;
  int bits;
  StridedView<Scalar, 2> local;
};

template <class Scalar>
struct GatherSource {
  RestrictionView map;
  DofLayout dofs;
  StridedView<const Scalar> global;

  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(int position, int node, int component) const {
    const Scalar value = node == skipped ? Scalar{} : global(dofs.dof(node, component));
    return map.negated(position) ? -value : value;
  }
};

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION void gather_by_thread(const GatherSource<Scalar>& source,
                                                  const GatherTile<Scalar>& tile) {
  const DofLayout local_dofs{tile.block.nodes_per_element, source.dofs.components};
  for (int c = 0; c < local_dofs.components.count; ++c) {
    for (int e = tile.first; e < tile.first + tile.count; ++e) {
      for (int i = 0; i < local_dofs.nodes; ++i) {
        const int position = tile.block.position(e, i);
        tile.local(e, local_dofs.dof(i, c)) = source(position, source.map.nodes(position), c);
      }
    }
  }
}

/// Each lane keeps several (element, local node) pairs in flight.
template <class Exec, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION void gather_by_lanes(const Lanes<Exec>& lanes,
                                                 const GatherSource<Scalar>& source,
                                                 const GatherTile<Scalar>& tile,
                                                 const Divisor& by_components) {
  const DofLayout local_dofs{tile.block.nodes_per_element, source.dofs.components};
  const int components = local_dofs.components.count;
  const bool along_elements =
      tile.local.stride(0) < tile.local.stride(1) && tile.count == 1 << tile.bits;
  struct Entry {
    int element;
    int dof;
    Scalar value;
  };
  const auto load = [&](int t) {
    const int major = along_elements ? t >> tile.bits : t;
    const int pair = major / by_components;
    const int c = major - pair * components;
    const int e = along_elements ? t & (tile.count - 1) : pair / tile.block.by_nodes;
    const int i = along_elements ? pair : pair - e * local_dofs.nodes;
    const int position = tile.block.position(tile.first + e, i);
    return Entry{tile.first + e, local_dofs.dof(i, c),
                 source(position, source.map.nodes(position), c)};
  };
  lanes.share(tile.count * local_dofs.size(), load, [&](int /*t*/, const Entry& entry) {
    tile.local(entry.element, entry.dof) = entry.value;
  });
}

/// Gathers for the `targets`, which are the blocks from `first` on.
template <int Capacity, class Exec, class MemorySpace, class Scalar>
void gather_some_blocks(const Exec& exec, const Machine& machine,
                        const RestrictionData<MemorySpace>& data,
                        const StridedView<const Scalar>& global, int bits, int first,
                        std::span<const GatherTarget<Scalar>> some) {
  const GatherSource<Scalar> source{RestrictionView(data), data.dofs, global};
  const PerBlock<GatherTarget<Scalar>, Capacity> targets(some);
  const int count = static_cast<int>(some.size());
  const BlockShape first_shape = data.blocks[first];
  const Index tiles = some.back().first_tile - some.front().first_tile +
                      divide_up<Index>(data.blocks[first + count - 1].elements, 1 << bits);
  if (tiles == 0) return;
  const Divisor by_components(data.components.count);
  const bool lane_loops = machine.lane_loops;
  const auto shape = TeamShape::of_small_items<Exec>(machine, tiles, machine.wave_width);
  launch_for<false>(
      "tenon::gather", shape.policy(exec), KOKKOS_LAMBDA(const Team<Exec>& team) {
        const Worker<Exec> worker(team, shape);
        worker.for_each_item([&](int item, bool active) {
          if (!active) return;
          const int number = targets[0].first_tile + item;
          const int b = Capacity == 1 ? 0
                                      : first_at_least([&](int i) { return targets[i].first_tile; },
                                                       1, count, number + 1) -
                                            1;
          const BlockShape block = Capacity == 1 ? first_shape : source.map.blocks(first + b);
          const int start = (number - targets[b].first_tile) << bits;
          const GatherTile<Scalar> tile{
              block, start, min(1 << bits, block.elements - start), bits,
              targets[b].vectors.entries(block.elements,
                                         block.nodes_per_element * source.dofs.components.count)};
          if (compiling_for_device || lane_loops)
            return gather_by_lanes(worker.lanes(), source, tile, by_components);
          gather_by_thread(source, tile);
        });
      });
}

template <class Exec, class MemorySpace, class Scalar>
void gather_blocks(const Exec& exec, const Machine& machine,
                   const RestrictionData<MemorySpace>& data,
                   const StridedView<const Scalar>& global,
                   const std::vector<BlockArray<Scalar, 2>>& vectors) {
  int bits = tile_bits(0);
  for (int b = 0; b < std::ssize(vectors); ++b)
    bits = min(bits, tile_bits(data.local_dofs(b).size()));
  std::vector<GatherTarget<Scalar>> targets;
  Index tiles = 0;
  for (std::size_t b = 0; b < vectors.size(); ++b) {
    targets.push_back({vectors[b], static_cast<int>(tiles)});
    tiles += divide_up<Index>(data.blocks[b].elements, 1 << bits);
  }
  for_each_launch(targets, [&](auto capacity, int first,
                               std::span<const GatherTarget<Scalar>> some) {
    gather_some_blocks<decltype(capacity)::value>(exec, machine, data, global, bits, first, some);
  });
}

extern template void gather_blocks(const DefaultExec&, const Machine&,
                                   const RestrictionData<DefaultMemory>&,
                                   const StridedView<const double>&,
                                   const std::vector<BlockArray<double, 2>>&);

}  // namespace tenon::detail
