// Which kernel an integral gets.
#pragma once

#include <string>
#include <tenon/form/detail/terms.hpp>

namespace tenon::detail {

/// Who takes which work.
enum class Driver {
  /// The GPU's driver. A team takes some items, and shares out their points and then their entries.
  teams,
  /// The GPU's driver on cells of first order. A thread takes a cell through all its points.
  threads,
  /// The CPU's driver. A thread takes eight cells, one in each SIMD lane.
  packs,
};

/// How the fluxes or tensors at points become an element's vector or matrix.
enum class Contraction {
  /// They are the output themselves.
  none,
  /// For any basis and rule, from a table.
  tables,
  /// One tensor for an affine cell, times integrals over the reference cell.
  reference,
  /// In closed form, for linear tetrahedra and trilinear hexahedra.
  linear,
  trilinear,
  /// Sum factorisation, on quadrilaterals and hexahedra.
  axes,
};

/// The most inputs that a thread of Driver::threads keeps in its registers.
inline constexpr int most_thread_inputs = 4;
/// The most points along an axis, for Contraction::axes.
inline constexpr int most_axis_points = 8;

struct KernelChoice {
  Driver driver = Driver::teams;
  Contraction contraction = Contraction::none;
  TermRange term_range = {};
  /// The integrand may read all of this, and the kernel is still right.
  Reads allowed = Read::everything;
};

/// What a profiler calls the kernel, such as "tenon::form::teams::axes".
std::string label(const KernelChoice& kernel);

/// All that an integrand may read without changing the choice that `reads` gives.
Reads allowed_by(Reads reads);

}  // namespace tenon::detail
