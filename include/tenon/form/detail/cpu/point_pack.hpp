// What passes between a CPU's compiled drivers and the pointwise stage, which alone is a template
// on the integrand: one point in each of up to eight cells.
#pragma once

#include <span>
#include <tenon/form/detail/stages/pointwise.hpp>

namespace tenon::detail {

/// It is the same for every CPU, so a user's code and the library may be built for different ones.
inline constexpr int pack_width = 8;

struct alignas(pack_width * sizeof(double)) Pack {
  double lane[pack_width];
};

struct PackCells {
  int cell[pack_width];
};

/// A function's terms along x, y and z, in one list: 3 × term + component.
inline constexpr int all_terms = 3 * basis_terms;
using TermsPack = std::array<Pack, all_terms>;

struct PointPack {
  /// It leaves the large arrays unset.
  PointPack(const Pass& own, std::span<const Source> all, const KernelView<TermsPack>& terms)
      : pass(own), sources(all), fields(terms) {}

  const Pass& pass;
  std::span<const Source> sources;
  /// By input.
  KernelView<TermsPack> fields;
  /// The lanes that hold a point. Only a pack of one lane has its item.
  int lanes = pack_width;
  int item = 0;
  int q = 0;
  PackCells cells;
  Pack x[3];
  Pack normal[3];
  Pack size;

  /// The result, for each trial term. A flux or a value has the first.
  TermsPack out[all_terms];
  Reads reads[pack_width];
};

}  // namespace tenon::detail
