// Geometry and fields at the points of a pack of cells.
#include <tenon/mesh/detail/blocks.hpp>

#include "cell_packs.hpp"

#ifndef TENON_HAS_GPU

namespace tenon::detail {
namespace {

/// As Frame, but for its position.
struct Tangents {
  WideVec along[3] = {{{0, 0, 0}}, {{0, 0, 0}}, {{0, 0, 0}}};

  TENON_WIDE_INLINE Tangents(const KernelView<const double, 3, Kokkos::LayoutLeft>& basis,
                             Index row, const KernelView<const WideVec>& offsets) {
    for (Index n = 1; n < offsets.size(); ++n) {
      for (int a = 0; a < 3; ++a) along[a].add(basis(row, 1 + a, n), offsets(n));
    }
  }

  TENON_WIDE_INLINE WideVec orientation(int dim) const {
    const WideVec normal = cross(along[0], along[1]);
    return dim == 2 ? normal : WideVec{{dot(normal, along[2]), 0, 0}};
  }

  TENON_WIDE_INLINE void invert(int dim, FramePack& frame) const {
    const WideVec normal = cross(along[0], along[1]);
    const WideVec third = dim == 3 ? along[2] : normal;
    const Wide volume = dot(normal, third);
    const Wide scale = 1 / volume;
    frame.gradient[0] = scale * cross(along[1], third);
    frame.gradient[1] = scale * cross(third, along[0]);
    frame.gradient[2] = dim == 3 ? scale * normal : WideVec{{0, 0, 0}};
    frame.ratio = dim == 3 ? magnitude(volume) : root(volume);
  }
};

}  // namespace

PackGeometry::PackGeometry(const Space& space, const Sampling& sampling, const BlockLabels& labels)
    : coordinates_(space.mesh().coordinates()),
      nodes_(space.cells()[sampling.piece.block].nodes),
      basis_(sampling.rule.geometry),
      order_(data_of(space).cell_order[sampling.piece.block]),
      labels_(labels),
      dim_(space.mesh().dim()),
      vertices_(num_vertices(space.cells()[sampling.piece.block].type)),
      is_affine_(detail::is_affine(space.cells()[sampling.piece.block])) {}

void PackGeometry::gather(const PackCells& cells, const KernelView<WideVec>& offsets) const {
  // Offsets from the first node keep their digits in a small cell far from the origin.
  WideVec origin{{0, 0, 0}};
  for (Index n = 0; n < offsets.size(); ++n) {
    int node[pack_width];
    for (int lane = 0; lane < pack_width; ++lane) node[lane] = nodes_(cells.cell[lane], n);
    WideVec x;
    for (int k = 0; k < 3; ++k)
      x[k] = Wide::of([&](int lane) { return coordinates_(node[lane], k); });
    if (n == 0) origin = x;
    offsets(n) = n == 0 ? x : x - origin;
  }
}

void PackGeometry::place(const PackCells& cells, const CellReporter& faults,
                         const KernelView<const WideVec>& offsets,
                         const KernelView<FramePack>& frames) const {
  const Tangents centre(basis_, basis_.extent(0) - 1, offsets);
  if (is_affine_) return centre.invert(dim_, frames(0));
  const WideVec central = centre.orientation(dim_);
  Wide tangled = 0;
  for (Index q = 0; q < frames.size(); ++q) {
    const Tangents own(basis_, q, offsets);
    tangled = tangled | unless_above(dot(own.orientation(dim_), central), 0);
    own.invert(dim_, frames(q));
  }
  cells.report(faults, tangled, CellFault::tangled);
}

void PackGeometry::describe(const PackCells& cells, const KernelView<const WideVec>& offsets,
                            const KernelView<const FramePack>& frames, CellPack& shared,
                            const KernelView<PointPack>& points) const {
  Wide longest = 0;
  for (int a = 1; a < vertices_; ++a) {
    for (int b = 0; b < a; ++b) {
      const WideVec edge = b == 0 ? offsets(a) : offsets(a) - offsets(b);
      longest = larger(longest, dot(edge, edge));
    }
  }
  root(longest).store(shared.size);
  for (int lane = 0; lane < pack_width; ++lane) {
    const int cell = cells.cell[lane];
    shared.first_datum[lane] = labels_.first_datum + cell * points.size();
    shared.group[lane] = labels_.group ? *labels_.group : labels_.groups(cell);
    shared.cell[lane] = labels_.first_cell + order_(cell);
  }
  for (Index q = 0; q < points.size(); ++q) {
    const FramePack& frame = frames(min(q, frames.size() - 1));
    const WideVec normal =
        dim_ == 2 ? frame.ratio * cross(frame.gradient[0], frame.gradient[1]) : WideVec{{0, 0, 0}};
    WideVec x{{0, 0, 0}};
    for (Index n = 1; n < offsets.size(); ++n) x.add(basis_(q, 0, n), offsets(n));
    for (int k = 0; k < 3; ++k) {
      (x[k] + offsets(0)[k]).store(points(q).x[k]);
      normal[k].store(points(q).normal[k]);
    }
  }
}

PackField::PackField(const Sampling& sampling, const AnyField& field, int input)
    : basis_(sampling.rule.basis(field.space.element().order)),
      nodes_(data_of(field.space).numbering.nodes[sampling.piece.block]),
      values_(field.values),
      dofs_(data_of(field.space.restriction()).dofs),
      components_(field.is_scalar ? 1 : 3),
      input_(input) {}

void PackField::sample(const PackCells& cells, const KernelView<const FramePack>& frames,
                       const KernelView<Wide>& own, const KernelView<Pack, 3>& inputs) const {
  for (int c = 0; c < components_; ++c) {
    // Differences keep the gradient's digits where the field has a large mean.
    const Index used = c < dofs_.components.count ? nodes() : 0;
    own(0) = 0;
    for (Index n = 0; n < used; ++n) {
      own(n) =
          Wide::of([&](int lane) { return values_(dofs_.dof(nodes_(cells.cell[lane], n), c)); }) -
          own(0);
    }
    for (Index q = 0; q < inputs.extent(0); ++q) {
      Wide terms[basis_terms] = {0, 0, 0, 0};
      for (Index n = 1; n < used; ++n) {
        for (int t = 0; t < basis_terms; ++t) terms[t] += basis_(q, t, n) * own(n);
      }
      const FramePack& frame = frames(min(q, frames.size() - 1));
      WideVec slope{{0, 0, 0}};
      for (int a = 0; a < 3; ++a) slope.add(terms[1 + a], frame.gradient[a]);
      (terms[0] + own(0)).store(inputs(q, input_, c));
      for (int k = 0; k < 3; ++k) slope[k].store(inputs(q, input_, 3 + 3 * c + k));
    }
  }
}

}  // namespace tenon::detail

#endif
