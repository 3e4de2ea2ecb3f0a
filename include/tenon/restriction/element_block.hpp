// Your connectivity table for elements of one size, with signs for their dofs if they need them.
#pragma once

#include <any>
#include <optional>
#include <tenon/restriction/detail/integer_table.hpp>
#include <utility>

namespace tenon {
namespace detail {

struct BlockTables {
  IntegerTable nodes;
  std::optional<IntegerTable> signs;
};

}  // namespace detail

/// Elements that have the same number of nodes. With one component, a node is a dof.
template <class MemorySpace = DefaultMemory>
class ElementBlock {
 public:
  /// `nodes(e, i)` is node i of element e: a View of any integer type and layout.
  template <class Data, class... Properties>
  ElementBlock(const Kokkos::View<Data, Properties...>& nodes)
      : owner_(nodes), data_{table(nodes), {}} {}

  /// The same from a Kokkos::DynRankView.
  template <detail::HasRunTimeRank Nodes>
  ElementBlock(const Nodes& nodes) : owner_(nodes), data_{table(nodes), {}} {}

  /// `signs(e, i)` is 1 or -1: the element's own dofs at that node are the global ones times it.
  template <class Nodes, class Signs>
  ElementBlock(const Nodes& nodes, const Signs& signs)
      : owner_(std::pair(nodes, signs)), data_{table(nodes), table(signs)} {}

  /// @private
  const detail::BlockTables& tables() const { return data_; }

 private:
  template <class View>
  static detail::IntegerTable table(const View& view) {
    static_assert(detail::may_have_rank<View>(2) && std::is_integral_v<typename View::value_type>,
                  "Tenon: element nodes and signs are integer Views of shape (element, node).");
    static_assert(
        detail::can_access<typename MemorySpace::execution_space, typename View::memory_space>,
        "Tenon: element nodes and signs must be in the restriction's memory space.");
    detail::check_rank("ElementBlock", view, 2);
    return detail::IntegerTable(view);
  }

  std::any owner_;
  detail::BlockTables data_;
};

template <class Nodes>
ElementBlock(const Nodes&) -> ElementBlock<typename Nodes::memory_space>;
template <class Nodes, class Signs>
ElementBlock(const Nodes&, const Signs&) -> ElementBlock<typename Nodes::memory_space>;

}  // namespace tenon
