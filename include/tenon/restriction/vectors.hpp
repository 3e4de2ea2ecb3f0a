// Moving values between global vectors and elements.
//
// A vector is a View or a DynRankView, of rank 1 or n × 1. Element data is one of those too, in any
// layout, or where it is only read a functor that returns an entry. With several blocks it is a
// std::array, std::vector or std::tuple of one for each. These calls allocate no View, use no
// atomics, and return without waiting.
#pragma once

#include <tenon/restriction/detail/gather_blocks.hpp>
#include <tenon/restriction/detail/sum_blocks.hpp>
#include <tenon/restriction/element_restriction.hpp>
#include <tenon/restriction/update.hpp>

namespace tenon {

/// Sets `element_vectors(e, i)` to the entry of `vector` at the element's dof i, times its sign.
/// A skipped dof gives 0.
template <class Exec, class MemorySpace, class Vector, class ElementVectors>
void gather(const Exec& exec, const ElementRestriction<MemorySpace>& restriction,
            const Vector& vector, const ElementVectors& element_vectors) {
  using Value = typename Vector::non_const_value_type;
  const detail::ProfilingRegion region("tenon::gather");
  const auto& data = detail::data_of(restriction);
  const auto global = detail::checked_vector<const Value, Exec>("gather", data, vector);
  detail::check_sources<Exec, Value>("gather", element_vectors, data);
  std::vector<detail::BlockArray<Value, 2>> blocks;
  detail::for_each_source(element_vectors, [&]<class Local>(int /*block*/, const Local& local) {
    static_assert(detail::IsWritableArray<Local>,
                  "Tenon: gather writes to Views or DynRankViews that are not const.");
    blocks.emplace_back(detail::strided<Value, 2>(local));
  });
  detail::gather_blocks(exec, detail::Machine::of(exec), data, global, blocks);
}

/// The transpose of `gather`: sums each dof's entries of `element_vectors`, in element order.
template <class Exec, class MemorySpace, class ElementVectors, class Vector>
void assemble_vector(const Exec& exec, const ElementRestriction<MemorySpace>& restriction,
                     const ElementVectors& element_vectors, const Vector& vector,
                     Update update = Update::overwrite) {
  using Value = typename Vector::non_const_value_type;
  const detail::ProfilingRegion region("tenon::assemble_vector");
  const auto& data = detail::data_of(restriction);
  const auto sums = detail::checked_vector<Value, Exec>("assemble_vector", data, vector);
  detail::check_sources<Exec, Value>("assemble_vector", element_vectors, data);
  detail::sum_sources<2>(exec, detail::Machine::of(exec), data, element_vectors, sums, update);
}

/// The diagonal of the matrix that `element_matrices` assemble to, bit for bit, without a plan.
template <class Exec, class MemorySpace, class ElementMatrices, class Vector>
void assemble_diagonal(const Exec& exec, const ElementRestriction<MemorySpace>& restriction,
                       const ElementMatrices& element_matrices, const Vector& diagonal,
                       Update update = Update::overwrite) {
  using Value = typename Vector::non_const_value_type;
  const detail::ProfilingRegion region("tenon::assemble_diagonal");
  const auto& data = detail::data_of(restriction);
  const auto sums = detail::checked_vector<Value, Exec>("assemble_diagonal", data, diagonal);
  detail::check_sources<Exec, Value>("assemble_diagonal", element_matrices, data, data);
  detail::sum_sources<3>(exec, detail::Machine::of(exec), data, element_matrices, sums, update);
}

/// A new View that holds, for each dof, the number of (element, local dof) pairs at it.
template <class Exec, class MemorySpace>
Kokkos::View<int*, MemorySpace> multiplicity(const Exec& exec,
                                             const ElementRestriction<MemorySpace>& restriction) {
  const detail::RestrictionView map = restriction.view();
  const detail::DofLayout dofs = restriction.layout();
  const auto array = detail::allocate<int*, MemorySpace>(exec, "tenon::multiplicity", dofs.size());
  const KernelView counts = array;
  detail::launch_for(
      "tenon::multiplicity", detail::range(exec, dofs.size()),
      KOKKOS_LAMBDA(Index dof) { counts(dof) = map.run(dofs.node(static_cast<int>(dof))).size(); });
  return array;
}

}  // namespace tenon
