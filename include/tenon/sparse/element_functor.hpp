// What a functor that computes elements is given.
#pragma once

#include <tenon/check/kernel_view.hpp>

namespace tenon {

/// One element's matrix, as (row, column), and its vector. Both hold zeros when the functor starts.
template <class Scalar = double>
using LocalMatrix = KernelView<Scalar, 2>;
template <class Scalar = double>
using LocalVector = KernelView<Scalar>;

/// The team that takes each element.
struct TeamOptions {
  /// Threads; 0 lets Kokkos choose.
  int size = 0;
  int vector_length = 1;
  /// All of it is the functor's, through `team.team_scratch(scratch_level)`.
  Index scratch_bytes = 0;
  int scratch_level = 0;
};

/// Marks a functor that takes a team member before the element's number.
template <class Functor>
struct PerTeam {
  Functor functor;
  TeamOptions options = {};
};

template <class Functor>
PerTeam(Functor, TeamOptions = {}) -> PerTeam<Functor>;

}  // namespace tenon
