// The restriction and its transpose, applied to one block.
#pragma once

#include <tenon/restriction/detail/restriction_data.hpp>
#include <tenon/restriction/update.hpp>

namespace tenon::detail {

/// Only the first block may overwrite: the others continue its sums.
inline Update update_for_block(Update update, std::size_t block) {
  return block == 0 ? update : Update::add;
}

template <class Exec, class MemorySpace, class Scalar>
void gather_block(const Exec& exec, const RestrictionData<MemorySpace>& data, int b,
                  const StridedView<const Scalar>& global, const StridedView<Scalar, 2>& local) {
  const RestrictionView map(data);
  const BlockShape block = data.blocks[b];
  const DofLayout dofs = data.dofs;
  const DofLayout local_dofs = data.local_dofs(b);
  launch_for(
      "tenon::gather", range(exec, block.end_position() - block.first_position),
      KOKKOS_LAMBDA(Index i) {
        const int position = block.first_position + static_cast<int>(i);
        for (int c = 0; c < dofs.components.count; ++c) {
          const int node = map.nodes(position);
          const Scalar value = node == skipped ? Scalar{} : global(dofs.dof(node, c));
          local(block.element(position), local_dofs.dof(block.local_node(position), c)) =
              map.negated(position) ? -value : value;
        }
      });
}

/// Adds to `sum` one component of the element vectors along a run, in order.
template <class Scalar, class Vectors>
KOKKOS_FORCEINLINE_FUNCTION Scalar continue_sum(Scalar sum, const RestrictionView& map, Run run,
                                                const BlockShape& block,
                                                const DofLayout& local_dofs, int component,
                                                const Vectors& local) {
  for (int k = run.begin; k < run.end; ++k) {
    const int position = map.positions(k);
    const Scalar value =
        local(block.element(position), local_dofs.dof(block.local_node(position), component));
    sum += map.negated(position) ? -value : value;
  }
  return sum;
}

template <class Exec, class MemorySpace, class Scalar>
void assemble_vector_block(const Exec& exec, const RestrictionData<MemorySpace>& data, int b,
                           const StridedView<const Scalar, 2>& local,
                           const StridedView<Scalar>& global, Update update) {
  const RestrictionView map(data);
  const BlockShape block = data.blocks[b];
  const DofLayout dofs = data.dofs;
  const DofLayout local_dofs = data.local_dofs(b);
  launch_for(
      "tenon::assemble_vector", range(exec, dofs.size()), KOKKOS_LAMBDA(Index dof) {
        const Run run = map.run(dofs.node(static_cast<int>(dof)), block);
        const int c = dofs.component(static_cast<int>(dof));
        const Scalar start = update == Update::add ? global(dof) : Scalar{};
        global(dof) = continue_sum(start, map, run, block, local_dofs, c, local);
      });
}

template <class Exec, class MemorySpace, class Scalar>
void assemble_diagonal_block(const Exec& exec, const RestrictionData<MemorySpace>& data, int b,
                             const StridedView<const Scalar, 3>& matrices,
                             const StridedView<Scalar>& diagonal, Update update) {
  const RestrictionView map(data);
  const BlockShape block = data.blocks[b];
  const DofLayout dofs = data.dofs;
  const DofLayout local_dofs = data.local_dofs(b);
  launch_for(
      "tenon::assemble_diagonal", range(exec, dofs.size()), KOKKOS_LAMBDA(Index dof) {
        const Run run = map.run(dofs.node(static_cast<int>(dof)), block);
        const int c = dofs.component(static_cast<int>(dof));
        Scalar sum = update == Update::add ? diagonal(dof) : Scalar{};
        // An element that holds the dof several times gives every pair of those places.
        for (int k = run.begin, first = k; k < run.end; ++k) {
          const int row = map.positions(k);
          const int element = block.element(row);
          if (block.element(map.positions(first)) != element) first = k;
          for (int l = first; l < run.end && block.element(map.positions(l)) == element; ++l) {
            const int column = map.positions(l);
            const Scalar value = matrices(element, local_dofs.dof(block.local_node(row), c),
                                          local_dofs.dof(block.local_node(column), c));
            sum += map.negated(row) != map.negated(column) ? -value : value;
          }
        }
        diagonal(dof) = sum;
      });
}

template <class Exec, class MemorySpace>
Array<int*, MemorySpace> count_positions(const Exec& exec,
                                         const RestrictionData<MemorySpace>& data) {
  const RestrictionView map(data);
  const DofLayout dofs = data.dofs;
  auto array = allocate<int*, MemorySpace>(exec, "tenon::multiplicity", dofs.size());
  const KernelView counts = array;
  launch_for(
      "tenon::multiplicity", range(exec, dofs.size()),
      KOKKOS_LAMBDA(Index dof) { counts(dof) = map.run(dofs.node(static_cast<int>(dof))).size(); });
  return array;
}

}  // namespace tenon::detail
