// A vector from a functor that computes one element, with no matrix and no plan.
#pragma once

#include <tenon/restriction/detail/sum_blocks.hpp>
#include <tenon/restriction/element_restriction.hpp>
#include <tenon/sparse/detail/compute_by_teams.hpp>
#include <tenon/sparse/detail/compute_by_threads.hpp>

namespace tenon {

/// Its workspace holds the vectors of all elements. Copies share it, so two fills that may overlap
/// each need an object of their own.
template <class Scalar = double, class MemorySpace = DefaultMemory>
class VectorFill {
 public:
  template <class Exec>
  VectorFill(const Exec& exec, const ElementRestriction<MemorySpace>& restriction)
      : restriction_(detail::data_of(restriction)),
        workspace_(detail::allocate<Scalar*, MemorySpace>(
            exec, "tenon::element_vectors",
            Index{restriction_.blocks.back().end_position()} * restriction_.components.count)) {
    detail::fence(exec, "tenon::VectorFill::ready");
  }

  /// Calls `element(e, f)` once for each element, and sums the results as `assemble_vector` does.
  /// `PerTeam{element}` calls `element(team, e, f)`. With several blocks, pass a std::array,
  /// std::vector or std::tuple of one functor for each. The call allocates no View and does not
  /// wait.
  template <class Exec, class Functors, class Vector>
  void fill(const Exec& exec, const Functors& element, const Vector& vector,
            Update update = Update::overwrite) const {
    constexpr const char* caller = "VectorFill::fill";
    const detail::ProfilingRegion region("tenon::VectorFill::fill");
    const auto sums = detail::checked_vector<Scalar, Exec>(caller, restriction_, vector);
    detail::check_source_count(caller, element, restriction_.blocks.size());
    const auto machine = detail::Machine::of(exec);
    std::vector<detail::StoredTerms<Scalar, 2>> blocks;
    detail::for_each_source(element, [&](int b, const auto& functor) {
      const detail::BlockShape& block = restriction_.blocks[b];
      const int dofs = restriction_.local_dofs(b).size();
      const auto vectors = KernelView<Scalar>(workspace_)
                               .part(Index{block.first_position} * restriction_.components.count,
                                     Index{block.elements} * dofs);
      const detail::BatchOutput<Scalar, 0, true> out{0, block.elements, dofs, 0, {}, vectors};
      detail::compute_elements(exec, machine, functor, out);
      blocks.emplace_back(vectors.reshape(block.elements, dofs));
    });
    detail::sum_blocks(exec, machine, restriction_, blocks, sums, update);
  }

 private:
  detail::RestrictionData<MemorySpace> restriction_;
  detail::Array<Scalar*, MemorySpace> workspace_;
};

}  // namespace tenon
