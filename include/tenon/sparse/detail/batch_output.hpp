#pragma once

#include <tenon/sparse/element_functor.hpp>

namespace tenon::detail {

/// Where a batch's elements go: each one's matrix, row by row, and each one's vector.
template <class Scalar, bool WithVector>
struct BatchOutput {
  int first_element;
  int elements;
  int rows;
  int columns;
  KernelView<Scalar> matrices;
  KernelView<Scalar> vectors;

  KOKKOS_FORCEINLINE_FUNCTION Index matrix_size() const { return Index{rows} * columns; }
  KOKKOS_FORCEINLINE_FUNCTION int vector_size() const { return WithVector ? rows : 0; }
  KOKKOS_FORCEINLINE_FUNCTION KernelView<Scalar> matrix(Index e) const {
    return matrices.part(e * matrix_size(), matrix_size());
  }
  KOKKOS_FORCEINLINE_FUNCTION KernelView<Scalar> vector(Index e) const {
    return vectors.part(e * vector_size(), vector_size());
  }

  template <class Functor, class... Before>
  static constexpr bool can_call =
      WithVector
          ? std::is_invocable_v<const Functor&, const Before&..., int, const LocalMatrix<Scalar>&,
                                const LocalVector<Scalar>&>
          : std::is_invocable_v<const Functor&, const Before&..., int, const LocalMatrix<Scalar>&>;

  /// `before` is the team member, if there is one.
  template <class Functor, class... Before>
  KOKKOS_FORCEINLINE_FUNCTION void call(const Functor& functor, int e,
                                        const KernelView<Scalar>& own_matrix,
                                        const KernelView<Scalar>& own_vector,
                                        const Before&... before) const {
    const LocalMatrix<Scalar> K("element matrix", own_matrix.data(), rows, columns);
    if constexpr (!can_call<Functor, Before...>) {
      static_assert(can_call<Functor, Before...>,
                    "Tenon: an element functor takes (int element, const LocalMatrix<Scalar>& K), "
                    "after the team member if it is PerTeam, and before a const "
                    "LocalVector<Scalar>& if the fill has a vector.");
    } else if constexpr (WithVector) {
      functor(before..., first_element + e, K,
              LocalVector<Scalar>("element vector", own_vector.data(), rows));
    } else {
      functor(before..., first_element + e, K);
    }
  }
};

}  // namespace tenon::detail
