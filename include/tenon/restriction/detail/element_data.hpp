// Checks on the vectors and element data that callers pass.
#pragma once

#include <span>
#include <tenon/check/error.hpp>
#include <tenon/restriction/detail/restriction_data.hpp>

namespace tenon::detail {

/// One View for each block, from a single View or from a contiguous container of them.
template <class Data>
auto per_block(const Data& data) {
  if constexpr (Kokkos::is_view<Data>::value) {
    return std::span<const Data>(&data, 1);
  } else {
    return std::span<const typename Data::value_type>(data.data(), data.size());
  }
}

template <class Data>
using BlockView = typename decltype(per_block(std::declval<const Data&>()))::value_type;

template <class Exec, class Scalar, int Rank, class View>
constexpr void require_view() {
  static_assert(rank_of<View> == Rank,
                "Tenon: vectors have rank 1, element vectors are (element, dof), and element "
                "matrices are (element, row, column).");
  static_assert(std::is_same_v<typename View::non_const_value_type, Scalar>,
                "Tenon: the element data and the output must have the same scalar type.");
  static_assert(can_access<Exec, typename View::memory_space>,
                "Tenon: the execution space cannot reach the memory space of this View.");
}

template <class Exec, class MemorySpace, class Vector>
void check_vector(const char* caller, const RestrictionData<MemorySpace>& restriction,
                  const Vector& vector) {
  require_view<Exec, typename Vector::non_const_value_type, 1, Vector>();
  static_assert(can_access<Exec, MemorySpace>,
                "Tenon: the execution space cannot reach the restriction's memory space.");
  if (static_cast<Index>(vector.extent(0)) != restriction.dofs.size()) {
    fail(caller, ": the vector '", vector.label(), "' has ", vector.extent(0),
         " entries, but there are ", restriction.dofs.size(), " dofs");
  }
}

/// Throws unless block b's View is (element, local dof of `rows`, local dof of `columns`...).
template <class View, class Rows, class... Columns>
void check_block_data(const char* caller, const View& view, int b, const Rows& rows,
                      const Columns&... columns) {
  const Index wanted[] = {rows.blocks[b].elements, rows.local_dofs(b).size(),
                          columns.local_dofs(b).size()...};
  constexpr int rank = 2 + sizeof...(Columns);
  bool fits = true;
  for (int r = 0; r < (wanted[0] == 0 ? 1 : rank); ++r) {
    fits = fits && static_cast<Index>(view.extent(r)) == wanted[r];
  }
  if (fits) return;
  std::string has;
  std::string needs;
  for (int r = 0; r < rank; ++r) {
    has += concatenate(r > 0 ? " x " : "", view.extent(r));
    needs += concatenate(r > 0 ? " x " : "", wanted[r]);
  }
  std::string name = "the element data";
  if constexpr (requires { view.label(); }) {
    if (!view.label().empty()) name = concatenate('\'', view.label(), '\'');
  }
  fail(caller, ": ", name, " is ", has, ", but block ", b, " needs ", needs);
}

inline void check_block_count(const char* caller, std::size_t blocks, std::size_t given) {
  if (given == blocks) return;
  fail(caller, ": there are ", blocks, " element blocks, but data for ", given,
       "; pass one item for each block");
}

template <class View, class Rows, class... Columns>
void check_element_data(const char* caller, std::span<const View> views, const Rows& rows,
                        const Columns&... columns) {
  check_block_count(caller, rows.blocks.size(), views.size());
  for (int b = 0; b < static_cast<int>(views.size()); ++b) {
    check_block_data(caller, views[b], b, rows, columns...);
  }
}

}  // namespace tenon::detail
