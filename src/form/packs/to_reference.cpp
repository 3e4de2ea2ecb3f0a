// From tensors along x, y and z to tensors along a cell's reference axes.
#include "cell_packs.hpp"

#ifndef TENON_HAS_GPU

namespace tenon::detail {
namespace {

bool is_the_same_everywhere(const KernelView<const TensorPack>& tensors) {
  for (Index q = 1; q < tensors.size(); ++q) {
    // NOLINTNEXTLINE(*-suspicious-memory-comparison): the same bits are what counts.
    if (std::memcmp(&tensors(q), &tensors(0), sizeof(TensorPack)) != 0) return false;
  }
  return true;
}

/// A vector of terms along x, y and z, along the reference axes.
TENON_WIDE_INLINE WideVec turned(const FramePack& frame, const WideVec& terms) {
  return {{dot(frame.gradient[0], terms), dot(frame.gradient[1], terms),
           dot(frame.gradient[2], terms)}};
}

}  // namespace

ReferenceTensors to_reference(const KernelView<const TensorPack>& tensors,
                              const KernelView<const FramePack>& frames, double factor,
                              const KernelView<Wide>& workspace, Wide& not_finite) {
  const Index distinct = frames.size() == 1 && is_the_same_everywhere(tensors) ? 1 : tensors.size();
  const Index points = max(distinct, frames.size());
  Wide values = 0;
  Wide mixed = 0;
  Wide gradients = 0;
  for (Index q = 0; q < distinct; ++q) {
    const auto& given = tensors(q).entry;
    values = values | given[0][0];
    for (int a = 1; a < basis_terms; ++a) {
      mixed = mixed | (Wide(given[0][a]) | given[a][0]);
      gradients = gradients | (Wide(given[a][1]) | given[a][2] | given[a][3]);
    }
  }
  const int first = any(magnitude(values | mixed)) ? 0 : 1;
  const int end = any(magnitude(gradients | mixed)) ? basis_terms : 1;

  const auto out = workspace.part(0, points * basis_terms * basis_terms)
                       .reshape(points, basis_terms, basis_terms);
  Wide sum = 0;
  for (Index q = 0; q < points && first < end; ++q) {
    const auto& given = tensors(min(q, distinct - 1)).entry;
    const FramePack& frame = frames(min(q, frames.size() - 1));
    const Wide weight = factor * frame.ratio;
    if (first == 0) sum += out(q, 0, 0) = weight * given[0][0];
    if (end == 1) continue;
    if (first == 0) {
      const WideVec row = weight * turned(frame, {{given[0][1], given[0][2], given[0][3]}});
      const WideVec column = weight * turned(frame, {{given[1][0], given[2][0], given[3][0]}});
      for (int a = 0; a < 3; ++a)
        sum += (out(q, 0, 1 + a) = row[a]) + (out(q, 1 + a, 0) = column[a]);
    }
    for (int a = 0; a < 3; ++a) {
      const WideVec test = weight * frame.gradient[a];
      WideVec flux = test[0] * WideVec{{given[1][1], given[1][2], given[1][3]}};
      for (int k = 2; k < basis_terms; ++k)
        flux.add(test[k - 1], {{given[k][1], given[k][2], given[k][3]}});
      const WideVec row = turned(frame, flux);
      for (int b = 0; b < 3; ++b) out(q, 1 + a, 1 + b) = row[b];
      sum += row[0] + row[1] + row[2];
    }
  }
  not_finite = not_finite | unless_above(std::numeric_limits<double>::infinity(), magnitude(sum));
  return {out, first, end};
}

}  // namespace tenon::detail

#endif
