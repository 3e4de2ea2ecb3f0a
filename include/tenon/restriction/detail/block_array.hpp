// The arrays of many element blocks, as a kernel's arguments. One launch can then serve them all,
// and allocates nothing.
#pragma once

#include <algorithm>
#include <span>
#include <tenon/check/detail/view_memory.hpp>
#include <utility>
#include <vector>

namespace tenon::detail {

/// One block's element vectors, at rank 2, or matrices, at rank 3. It keeps no extents, so that
/// many fit.
template <class T, int Rank>
class BlockArray : Origin<bounds_check> {
 public:
  using value_type = std::remove_const_t<T>;
  static constexpr int rank = Rank;
  static constexpr bool is_stored = true;

  explicit BlockArray(const StridedView<T, Rank>& view)
      : Origin(view.origin()), data_(view.data()) {
    for (int r = 0; r < Rank; ++r) strides_[r] = view.stride(r);
  }

  /// The strides must fit `Stride`.
  template <class Stride = Index>
  KOKKOS_FORCEINLINE_FUNCTION StridedView<T, Rank> entries(int elements, int dofs) const {
    PerDimension<Rank> extents;
    PerDimension<Rank> strides;
    for (int r = 0; r < Rank; ++r) {
      extents[r] = r == 0 ? elements : dofs;
      strides[r] = static_cast<Stride>(strides_[r]);
    }
    return {*this, data_, extents, strides};
  }

  bool has_int_strides() const {
    bool fit = true;
    for (int r = 0; r < Rank; ++r) fit = fit && std::in_range<int>(strides_[r]);
    return fit;
  }

  /// Whether vectors of this many dofs follow one another with no gaps.
  bool is_packed(int dofs) const { return strides_[0] == dofs && strides_[1] == 1; }

 private:
  T* data_;
  PerDimension<Rank> strides_;
};

/// Up to `Capacity` items, at least one. The places past the last hold it again, since a user's
/// functor may have no default.
template <class Item, int Capacity>
class PerBlock {
 public:
  explicit PerBlock(std::span<const Item> items)
      : PerBlock(items, std::make_index_sequence<Capacity>()) {}

  KOKKOS_FORCEINLINE_FUNCTION const Item& operator[](int i) const {
    return items_[Capacity == 1 ? 0 : i];
  }

 private:
  template <std::size_t... I>
  PerBlock(std::span<const Item> items, std::index_sequence<I...> /*each*/)
      : items_{items[std::min(I, items.size() - 1)]...} {}

  Item items_[Capacity];
};

/// How many blocks one launch takes. A GPU's kernel has 4 KiB of arguments, and the rest is for its
/// other views and for Kokkos.
template <class Item>
inline constexpr int blocks_a_launch = std::max(1, static_cast<int>(3200 / sizeof(Item)));

/// Calls `launch(capacity, first, some)` for as few runs of the `items` as fit a launch each. The
/// capacity is a constant, and is 1 if there is only one item.
template <class Item, class Launch>
void for_each_launch(const std::vector<Item>& items, const Launch& launch) {
  constexpr int most = blocks_a_launch<Item>;
  const std::span all(items);
  if (all.size() == 1) return launch(std::integral_constant<int, 1>(), 0, all);
  for (int first = 0; first < std::ssize(all); first += most)
    launch(std::integral_constant<int, most>(), first,
           all.subspan(first, min(Index{most}, std::ssize(all) - first)));
}

}  // namespace tenon::detail
