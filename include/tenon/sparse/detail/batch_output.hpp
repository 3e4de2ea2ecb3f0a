// Where the elements that a user's functor computes are written.
#pragma once

#include <tenon/check/detail/view_memory.hpp>
#include <tenon/sparse/element_functor.hpp>
#include <utility>

namespace tenon::detail {

/// The memory of one element: its matrix m starts at `matrices(m * step)`.
template <class Scalar>
struct ElementOutput {
  KernelView<Scalar> matrices;
  Index step;
  KernelView<Scalar> vector;
};

/// A batch's memory. `matrices` is (matrix, element, row, column), and `vectors` (element, row).
template <class Scalar, int Matrices, bool WithVector>
struct BatchOutput {
  int first_element;
  int elements;
  int rows;
  int columns;
  KernelView<Scalar> matrices;
  KernelView<Scalar> vectors;

  KOKKOS_FORCEINLINE_FUNCTION Index matrix_size() const { return Index{rows} * columns; }
  KOKKOS_FORCEINLINE_FUNCTION int vector_size() const { return WithVector ? rows : 0; }

  /// Matrix m of all the elements.
  KOKKOS_FORCEINLINE_FUNCTION KernelView<Scalar> all(int m) const {
    return matrices.part(m * (elements * matrix_size()), elements * matrix_size());
  }

  KOKKOS_FORCEINLINE_FUNCTION ElementOutput<Scalar> element(Index e) const {
    return {tail(matrices, e * matrix_size()), elements * matrix_size(),
            vectors.part(e * vector_size(), vector_size())};
  }

  /// Calls `use(entries)` for each matrix of an element, and for its vector.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_part(const ElementOutput<Scalar>& own,
                                                 const Use& use) const {
    if constexpr (WithVector) use(own.vector);
    TENON_UNROLL
    for (int m = 0; m < Matrices; ++m) use(own.matrices.part(m * own.step, matrix_size()));
  }

  /// `before` is the team member, if there is one.
  template <class Functor, class... Before>
  KOKKOS_FORCEINLINE_FUNCTION void call(const Functor& functor, int e,
                                        const ElementOutput<Scalar>& own,
                                        const Before&... before) const {
    call(std::make_integer_sequence<int, Matrices>(), functor, own, before..., first_element + e);
  }

 private:
  template <int... M, class Functor, class... Before>
  KOKKOS_FORCEINLINE_FUNCTION void call(std::integer_sequence<int, M...> /*each*/,
                                        const Functor& functor, const ElementOutput<Scalar>& own,
                                        const Before&... before) const {
    if constexpr (WithVector) {
      invoke(functor, before..., local_matrix(own, M)...,
             LocalVector<Scalar>("element vector", own.vector.data(), rows));
    } else {
      invoke(functor, before..., local_matrix(own, M)...);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION LocalMatrix<Scalar> local_matrix(const ElementOutput<Scalar>& own,
                                                               int m) const {
    return {"element matrix", own.matrices.part(m * own.step, matrix_size()).data(), rows, columns};
  }

  template <class Functor, class... Arguments>
  KOKKOS_FORCEINLINE_FUNCTION static void invoke(const Functor& functor,
                                                 const Arguments&... arguments) {
    constexpr bool fits = std::is_invocable_v<const Functor&, const Arguments&...>;
    static_assert(fits,
                  "Tenon: an element functor takes the team member if it is PerTeam, then an int "
                  "for the element, a LocalMatrix<Scalar> for each matrix that is filled, and a "
                  "LocalVector<Scalar> if a vector is.");
    if constexpr (fits) functor(arguments...);
  }
};

}  // namespace tenon::detail
