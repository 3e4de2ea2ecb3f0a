// What passes between a CPU's compiled drivers and the pointwise stage, which alone is a template
// on the integrand: one point in each of up to eight cells.
#pragma once

#include <tenon/form/detail/stages/pointwise.hpp>

namespace tenon::detail {

/// It is the same for every CPU, so a user's code and the library may be built for different ones.
inline constexpr int pack_width = 8;

struct alignas(pack_width * sizeof(double)) Pack {
  double lane[pack_width];
};

struct InputPack {
  /// (term, component), along x, y and z. A function of the host has the first.
  Pack terms[basis_terms][3];
  /// As in Source.
  Reads value_varies;
  Reads gradient_varies;
};

/// A function's terms in one list: 3 × term + component.
inline constexpr int all_terms = 3 * basis_terms;

struct PointPack {
  /// The lanes that hold a point.
  int lanes = pack_width;
  FunctionSides sides;
  /// A tensor is wanted for these trial terms.
  Joins joins;
  KernelView<const InputPack> inputs;
  Pack x[3];
  Pack normal[3];
  Pack size;
  Index datum[pack_width];
  int group[pack_width];
  int cell[pack_width];

  /// The result, along x, y and z: (trial term, test term). A flux or a value has the first row.
  Pack out[all_terms][all_terms];
  Reads reads[pack_width];
};

}  // namespace tenon::detail
