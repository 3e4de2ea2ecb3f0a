// The local-to-global dof map, on which every gather and every assembly is built.
#pragma once

#include <cstdint>
#include <tenon/check/detail/data_of.hpp>
#include <tenon/restriction/detail/build_restriction.hpp>
#include <tenon/restriction/element_block.hpp>
#include <tenon/restriction/numbering.hpp>
#include <vector>

namespace tenon {

/// The map from global dofs to each element's dofs, with its transpose. Copies share their arrays.
template <class MemorySpace = DefaultMemory>
class ElementRestriction {
 public:
  using memory_space = MemorySpace;

  /// `block` is a View of (element, node), or `{nodes, signs}`. It is copied, and checked: an entry
  /// outside [0, size) throws an Error that names the element, the position and the value, unless
  /// `numbering` gives it a meaning. `size` counts nodes, or with a component stride dofs.
  template <class Exec>
  ElementRestriction(const Exec& exec, const ElementBlock<MemorySpace>& block, std::int64_t size,
                     const Numbering& numbering = {})
      : ElementRestriction(from_blocks(exec, {block}, size, numbering)) {}

  /// Several blocks, whose elements may differ in size. Sums run over them in this order.
  template <class Exec>
  static ElementRestriction from_blocks(const Exec& exec,
                                        const std::vector<ElementBlock<MemorySpace>>& blocks,
                                        std::int64_t size, const Numbering& numbering = {}) {
    static_assert(detail::can_access<Exec, MemorySpace>,
                  "Tenon: the execution space cannot reach the restriction's memory space.");
    return ElementRestriction(detail::build_restriction(exec, blocks, size, numbering, false));
  }

  /// With a component stride each dof counts as a node, with one component.
  int num_nodes() const { return data_.dofs.nodes; }
  int num_dofs() const { return data_.dofs.size(); }
  Components components() const { return data_.dofs.components; }
  int num_blocks() const { return static_cast<int>(data_.blocks.size()); }
  int num_elements(int block = 0) const { return data_.blocks[checked(block)].elements; }
  int dofs_per_element(int block = 0) const {
    return data_.blocks[checked(block)].nodes_per_element * components().count;
  }

  /// The most (element, local dof) pairs at one dof.
  int max_connectivity() const { return data_.max_connectivity; }

  /// @private How the global dofs are laid out by node and component, and how an element's are.
  const detail::DofLayout& layout() const { return data_.dofs; }
  /// @private
  detail::DofLayout local_layout(int block) const { return data_.local_dofs(block); }
  /// @private The sizes of each block, and where it starts.
  const std::vector<detail::BlockShape>& shapes() const { return data_.blocks; }
  /// @private Whether some element has a node twice.
  bool repeats_nodes() const { return data_.repeats.size() > 0; }
  /// @private What a kernel needs to go from elements to nodes, and back.
  detail::RestrictionView view() const { return detail::RestrictionView(data_); }

 private:
  friend detail::Access;
  explicit ElementRestriction(detail::RestrictionData<MemorySpace> data) : data_(std::move(data)) {}

  int checked(int block) const {
    if (block < 0 || block >= num_blocks())
      detail::fail("ElementRestriction: there is no block ", block, " among ", num_blocks());
    return block;
  }

  detail::RestrictionData<MemorySpace> data_;
};

template <class Exec>
ElementRestriction(const Exec&,
                   const std::type_identity_t<ElementBlock<typename Exec::memory_space>>&,
                   std::int64_t, const Numbering& = {})
    -> ElementRestriction<typename Exec::memory_space>;

}  // namespace tenon
