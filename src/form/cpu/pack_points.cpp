#include "pack_points.hpp"

#include <tenon/form/detail/stages/first_order.hpp>
#include <tenon/form/detail/stages/interpolate.hpp>

namespace tenon::detail {

PackPoints::PackPoints(const Pass& pass, std::span<const Source> sources, const Integral& integral,
                       const KernelView<Wide>& gathered, const KernelView<InputPack>& inputs)
    : pass_(pass), sources_(sources), integral_(integral), gathered_(gathered), inputs_(inputs) {
  pack_.sides.test_components = pass.test.components();
  pack_.joins = pass.kernel.joins;
  pack_.inputs = inputs;
  for (Pack& part : pack_.normal) Wide(0).store(part);
  for (Index k = 0; k < inputs.size(); ++k) {
    inputs(k).value_varies = sources[k].value_varies;
    inputs(k).gradient_varies = sources[k].gradient_varies;
  }
}

int PackPoints::modes_of(const Source& source) const {
  const int vertices = pass_.sides[0].vertices;
  return pass_.dim == 3 && source.size() == vertices && vertices % 4 == 0 ? vertices : 0;
}

template <class T>
TENON_INLINE_CALLS void PackPoints::gather_source(const Source& source, bool is_geometry) {
  const Gathered<T, Wide> values(gathered_, source);
  const PackCells cells = cells_;
  const T first = gather<T>(source, cells, 0);
  values.set(0, first);
  for (int n = 1; n < source.size(); ++n) values.set(n, gather<T>(source, cells, n) - first);
  if constexpr (!Number<T>) {
    if (is_geometry && (reads_ & (Read::cell | Read::place)) != 0)
      diameter<Wide>(pass_.sides[0].vertices, values).store(pack_.size);
  }
  if (modes_of(source) != 8) return;
  // One component at a time stays in registers.
  for (int c = 0; c < component_count<T>; ++c) {
    Wide modes[8];
    TENON_UNROLL_ALWAYS
    for (int m = 0; m < 8; ++m) modes[m] = values(m, c);
    to_modes(modes);
    TENON_UNROLL_ALWAYS
    for (int m = 0; m < 8; ++m) values(m, c) = modes[m];
  }
}

template <class T>
TENON_INLINE Terms<T> PackPoints::terms_at(const Source& source, int q) const {
  const Gathered<T, Wide> values(gathered_, source);
  const int modes = modes_of(source);
  Terms<T> terms;
  TENON_UNROLL_ALWAYS
  for (int c = 0; c < component_count<T>; ++c) {
    const auto value = [&](int n) { return values(n, c); };
    const Terms<Wide> own = modes == 4 ? interpolate_modes<Wide, 4>(value, pass_.rule(q).place)
                            : modes == 8
                                ? interpolate_modes<Wide, 8>(value, pass_.rule(q).place)
                                : interpolate<Wide>(value, source.basis.table, source.size(), q);
    TENON_UNROLL_ALWAYS
    for (int a = 0; a < basis_terms; ++a) component(terms[a], c) = own[a];
  }
  return terms;
}

template <class T>
TENON_INLINE_CALLS void PackPoints::set_input(const Source& source, int q, InputPack& input) const {
  const Terms<T> terms = push_forward(geometry_.gradient, terms_at<T>(source, q));
  TENON_UNROLL_ALWAYS
  for (int k = 0; k < basis_terms * component_count<T>; ++k)
    component(terms[k % basis_terms], k / basis_terms)
        .store(input.terms[k % basis_terms][k / basis_terms]);
}

void PackPoints::start(int first) {
  const Cells& inside = pass_.sides[0];
  for (int lane = 0; lane < pack_width; ++lane)
    cells_.cell[lane] = inside.items.cell(min(first + lane, pass_.items - 1));
  gather_source<WideVec>(inside.coordinates, true);
  if (!pass_.is_affine) {
    const Source& source = inside.coordinates;
    const Gathered<WideVec, Wide> values(gathered_, source);
    const int centre = source.basis.table.rows - 1;
    const Mat3Of<Wide> tangent =
        modes_of(source) == 8
            ? Mat3Of<Wide>{{values(1), values(2), values(4)}}
            : interpolate<WideVec>(values, source.basis.table, source.size(), centre).slope;
    central_ = FrameOf<Wide>{pass_.dim, {}, {tangent[0], tangent[1], tangent[2]}}.orientation();
  }
  if ((reads_ & (Read::cell | Read::place)) == 0) return;
  for (const Source& source : sources_) {
    if (source.size() > 0)
      source.width == 1 ? gather_source<Wide>(source, false)
                        : gather_source<WideVec>(source, false);
  }
  for (int lane = 0; lane < pack_width; ++lane) {
    pack_.group[lane] = pass_.labels.group_of(cells_.cell[lane]);
    pack_.cell[lane] = pass_.labels.index_of(cells_.cell[lane]);
  }
}

TENON_INLINE_CALLS void PackPoints::locate(int q) {
  const Terms<WideVec> x = terms_at<WideVec>(pass_.sides[0].coordinates, q);
  TENON_UNROLL_ALWAYS
  for (int k = 0; k < 3; ++k) x.value[k].store(pack_.x[k]);
  if (pass_.is_affine && q > 0) return;
  // The usual dimension is a constant here, so that the others cost it nothing.
  const auto keep = [&](const Geometry<Wide>& own) {
    geometry_.gradient = own.gradient;
    geometry_.ratio = own.ratio;
    if (!pass_.is_affine)
      cells_.report(pass_.faults, unless_above(own.alignment(central_), 0), CellFault::tangled);
  };
  if (pass_.dim == 3) return keep({3, x});
  const Geometry<Wide> own(pass_.dim, x);
  keep(own);
  const WideVec normal = own.normal();
  for (int k = 0; k < 3; ++k) normal[k].store(pack_.normal[k]);
}

void PackPoints::evaluate(int q) {
  for (Index k = 0; k < inputs_.size(); ++k) {
    const Source& source = sources_[k];
    if (source.size() > 0)
      source.width == 1 ? set_input<Wide>(source, q, inputs_(k))
                        : set_input<WideVec>(source, q, inputs_(k));
  }
  const Index first_datum = pass_.labels.first_datum + q;
  const Index points = pass_.points;
  for (int lane = 0; lane < pack_width; ++lane)
    pack_.datum[lane] = first_datum + cells_.cell[lane] * points;
  integral_.evaluate(pack_);
  Reads all = 0;
  for (const Reads reads : pack_.reads) all |= reads;
  reads_ = all;
  if ((all & ~pass_.kernel.allowed) == 0) return;
  for (int lane = 0; lane < pack_width; ++lane) pass_.note(cells_.cell[lane], pack_.reads[lane]);
}

bool PackPoints::move_to(int q) {
  const bool is_stale = (reads_ & (q == 0 ? Read::cell | Read::place : Read::place)) != 0;
  if (q > 0 && pass_.is_affine && !is_stale) return false;
  locate(q);
  if (is_stale) evaluate(q);
  return true;
}

}  // namespace tenon::detail
