// The map from elements to the columns of your own CSR graph, whose numbers may be 64-bit.
#pragma once

#include <tenon/check/detail/data_of.hpp>
#include <tenon/restriction/detail/build_columns.hpp>

namespace tenon {

/// Each element's columns in a graph that the caller owns. It takes the arguments of an
/// ElementRestriction, but has no transpose: the numbers may be 64-bit, and gaps cost nothing.
template <class MemorySpace = DefaultMemory>
class ElementColumns {
 public:
  using memory_space = MemorySpace;

  template <class Exec>
  ElementColumns(const Exec& exec, const ElementBlock<MemorySpace>& block, std::int64_t size,
                 const Numbering& numbering = {})
      : ElementColumns(from_blocks(exec, {block}, size, numbering)) {}

  template <class Exec>
  static ElementColumns from_blocks(const Exec& exec,
                                    const std::vector<ElementBlock<MemorySpace>>& blocks,
                                    std::int64_t size, const Numbering& numbering = {}) {
    static_assert(detail::can_access<Exec, MemorySpace>,
                  "Tenon: the execution space cannot reach the columns' memory space.");
    return ElementColumns(detail::build_columns(exec, blocks, size, numbering, false));
  }

 private:
  friend detail::Access;
  explicit ElementColumns(detail::ColumnsData<MemorySpace> data) : data_(std::move(data)) {}

  detail::ColumnsData<MemorySpace> data_;
};

template <class Exec>
ElementColumns(const Exec&, const std::type_identity_t<ElementBlock<typename Exec::memory_space>>&,
               std::int64_t, const Numbering& = {}) -> ElementColumns<typename Exec::memory_space>;

}  // namespace tenon
