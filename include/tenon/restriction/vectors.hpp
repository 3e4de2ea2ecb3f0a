// Moving values between global vectors and elements.
//
// Element data is one View, or with several blocks a std::array or std::vector of one View for
// each. Any layout will do. These calls allocate nothing, use no atomics, and return without
// waiting.
#pragma once

#include <tenon/restriction/detail/element_data.hpp>
#include <tenon/restriction/detail/vector_kernels.hpp>
#include <tenon/restriction/element_restriction.hpp>
#include <tenon/restriction/update.hpp>

namespace tenon {

/// Sets `element_vectors(e, i)` to the entry of `vector` at the element's dof i, times its sign.
/// A skipped dof gives 0.
template <class Exec, class MemorySpace, class Vector, class ElementVectors>
void gather(const Exec& exec, const ElementRestriction<MemorySpace>& restriction,
            const Vector& vector, const ElementVectors& element_vectors) {
  using Value = typename Vector::non_const_value_type;
  detail::require_view<Exec, Value, 2, detail::BlockView<ElementVectors>>();
  const detail::ProfilingRegion region("tenon::gather");
  const auto blocks = detail::per_block(element_vectors);
  detail::check_vector<Exec>("gather", detail::data_of(restriction), vector);
  detail::check_element_data("gather", blocks, detail::data_of(restriction));
  for (int b = 0; b < restriction.num_blocks(); ++b) {
    detail::gather_block<Exec, MemorySpace, Value>(exec, detail::data_of(restriction), b, vector,
                                                   blocks[b]);
  }
}

/// The transpose of `gather`: sums each dof's entries of `element_vectors`, in element order.
template <class Exec, class MemorySpace, class ElementVectors, class Vector>
void assemble_vector(const Exec& exec, const ElementRestriction<MemorySpace>& restriction,
                     const ElementVectors& element_vectors, const Vector& vector,
                     Update update = Update::overwrite) {
  using Value = typename Vector::value_type;
  detail::require_view<Exec, Value, 2, detail::BlockView<ElementVectors>>();
  const detail::ProfilingRegion region("tenon::assemble_vector");
  const auto blocks = detail::per_block(element_vectors);
  detail::check_vector<Exec>("assemble_vector", detail::data_of(restriction), vector);
  detail::check_element_data("assemble_vector", blocks, detail::data_of(restriction));
  for (int b = 0; b < restriction.num_blocks(); ++b) {
    detail::assemble_vector_block<Exec, MemorySpace, Value>(exec, detail::data_of(restriction), b,
                                                            blocks[b], vector,
                                                            detail::update_for_block(update, b));
  }
}

/// The diagonal of the matrix that `element_matrices` assemble to, bit for bit, without a plan.
template <class Exec, class MemorySpace, class ElementMatrices, class Vector>
void assemble_diagonal(const Exec& exec, const ElementRestriction<MemorySpace>& restriction,
                       const ElementMatrices& element_matrices, const Vector& diagonal,
                       Update update = Update::overwrite) {
  using Value = typename Vector::value_type;
  detail::require_view<Exec, Value, 3, detail::BlockView<ElementMatrices>>();
  const detail::ProfilingRegion region("tenon::assemble_diagonal");
  const auto blocks = detail::per_block(element_matrices);
  detail::check_vector<Exec>("assemble_diagonal", detail::data_of(restriction), diagonal);
  detail::check_element_data("assemble_diagonal", blocks, detail::data_of(restriction),
                             detail::data_of(restriction));
  for (int b = 0; b < restriction.num_blocks(); ++b) {
    detail::assemble_diagonal_block<Exec, MemorySpace, Value>(exec, detail::data_of(restriction), b,
                                                              blocks[b], diagonal,
                                                              detail::update_for_block(update, b));
  }
}

/// A new View that holds, for each dof, the number of (element, local dof) pairs at it.
template <class Exec, class MemorySpace>
Kokkos::View<int*, MemorySpace> multiplicity(const Exec& exec,
                                             const ElementRestriction<MemorySpace>& restriction) {
  return detail::count_positions(exec, detail::data_of(restriction));
}

}  // namespace tenon
