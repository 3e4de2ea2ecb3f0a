// Checks on the vectors and element data that callers pass.
#pragma once

#include <tenon/check/detail/functor_checks.hpp>
#include <tenon/restriction/detail/any_array.hpp>
#include <tenon/restriction/detail/restriction_data.hpp>

namespace tenon::detail {

template <class Exec, class Scalar, int Rank, class View>
constexpr void require_view() {
  static_assert(may_have_rank<View>(Rank),
                "Tenon: vectors have rank 1, element vectors are (element, dof), and element "
                "matrices are (element, row, column).");
  static_assert(std::is_same_v<typename View::non_const_value_type, Scalar>,
                "Tenon: the element data and the output must have the same scalar type.");
  static_assert(can_access<Exec, typename View::memory_space>,
                "Tenon: the execution space cannot reach the memory space of this View.");
}

/// A vector over the restriction's dofs. It has rank 1, or is n × 1 as in Tpetra.
template <class Scalar, class Exec, class MemorySpace, class Vector>
StridedView<Scalar> checked_vector(const char* caller,
                                   const RestrictionData<MemorySpace>& restriction,
                                   const Vector& vector) {
  require_view<Exec, std::remove_const_t<Scalar>, may_have_rank<Vector>(2) ? 2 : 1, Vector>();
  static_assert(can_access<Exec, MemorySpace>,
                "Tenon: the execution space cannot reach the restriction's memory space.");
  static_assert(std::is_const_v<Scalar> || !std::is_const_v<typename Vector::value_type>,
                "Tenon: a sum needs a vector that it can write.");
  if (rank_in(vector) != 2) check_rank(caller, vector, 1);
  if (rank_in(vector) == 2 && vector.extent(1) != 1) {
    fail(caller, ": the vector '", vector.label(), "' has ", vector.extent(1),
         " columns; pass a subview of one");
  }
  if (static_cast<Index>(vector.extent(0)) != restriction.dofs.size()) {
    fail(caller, ": the vector '", vector.label(), "' has ", vector.extent(0),
         " entries, but there are ", restriction.dofs.size(), " dofs");
  }
  return strided<Scalar, 1>(vector);
}

/// Whether a functor returns the entries of element vectors, at rank 2, or matrices, at rank 3.
template <class Source, class Scalar, int Rank>
inline constexpr bool is_accessor =
    Rank == 2 ? std::is_invocable_r_v<Scalar, const Source&, int, int>
              : std::is_invocable_r_v<Scalar, const Source&, int, int, int>;

/// What a caller's element data must hold.
template <int Rank>
struct WantedData {
  /// Elements, and the local dofs along each further dimension.
  Index extents[Rank];
  /// Such as "block 2".
  std::string owner;
  /// A workset's array may be longer than the workset.
  bool may_have_more = false;
};

/// Refuses a source that is neither an array of the wanted shape nor an accessor. An accessor that
/// has extents must have the wanted ones too.
template <class Exec, class Scalar, int Rank, class Source>
void check_source(const char* caller, const Source& source, const WantedData<Rank>& wanted) {
  if constexpr (IsArray<Source>) {
    require_view<Exec, Scalar, Rank, Source>();
    check_rank(caller, source, Rank);
  } else {
    require_copyable_to_device<Source>();
    static_assert(Rank == 3 || is_accessor<Source, Scalar, Rank>,
                  "Tenon: element vectors are a View, or a functor that takes (int element, "
                  "int dof) and returns that entry.");
    static_assert(Rank == 2 || is_accessor<Source, Scalar, Rank>,
                  "Tenon: element matrices are a View, or a functor that takes (int element, "
                  "int row, int column) and returns that entry.");
  }
  if constexpr (requires { source.extent(0); }) {
    const auto extent = [&](int r) { return static_cast<Index>(source.extent(r)); };
    bool fits =
        wanted.may_have_more ? extent(0) >= wanted.extents[0] : extent(0) == wanted.extents[0];
    for (int r = 1; r < Rank && wanted.extents[0] > 0; ++r)
      fits = fits && extent(r) == wanted.extents[r];
    if (fits) return;
    std::string has;
    std::string needs;
    for (int r = 0; r < Rank; ++r) {
      has += concatenate(r > 0 ? " x " : "", extent(r));
      needs += concatenate(r > 0 ? " x " : "", wanted.extents[r]);
    }
    std::string name = "the element data";
    if constexpr (requires { source.label(); }) {
      if (!source.label().empty()) name = concatenate('\'', source.label(), '\'');
    }
    fail(caller, ": ", name, " is ", has, ", but ", wanted.owner, " needs ", needs);
  }
}

}  // namespace tenon::detail
