// Stages 1 to 4 on a CPU: one pack of cells, point by point.
#pragma once

#include <tenon/form/detail/pipeline.hpp>
#include <tenon/form/detail/stages/first_order.hpp>
#include <tenon/form/detail/stages/geometry.hpp>
#include <tenon/form/detail/stages/interpolate.hpp>

#include "simd.hpp"

namespace tenon::detail {

/// `T` is a number or a vector, in one cell or in all.
template <class T>
TENON_INLINE void store_terms(const Terms<T>& terms, TermsPack& pack) {
  TENON_UNROLL_ALWAYS
  for (int k = 0; k < basis_terms * component_count<T>; ++k)
    Simd(component(terms[k % basis_terms], k / basis_terms))
        .store(pack[k % basis_terms * 3 + k / basis_terms]);
}

/// It calls the integrand again only where something that it has read may have changed. So one that
/// reads nothing of a Point or an input is called once by each thread.
struct PackPoints : PointPack {
  const Integral& integral;
  /// It has the pass's size.
  KernelView<Simd> gathered;
  /// What the last call read, in any lane.
  Reads last_reads = Read::cell;
  SimdVec central = {};
  Geometry<Simd> geometry = {};

  /// Gathers the pack whose first item is `first`. Past the last item, that one is repeated.
  void start(int first) {
    for (int lane = 0; lane < pack_width; ++lane)
      cells.cell[lane] = pass.sides[0].items.cell(min(first + lane, pass.items - 1));
    const Source& shape = pass.sides[0].coordinates;
    gather_source<SimdVec>(shape);
    if (!pass.is_affine) {
      const Gathered<SimdVec, Simd> values(gathered, shape);
      const Mat3Of<Simd> tangent =
          modes_of(shape) == 8 ? Mat3Of<Simd>{{values(1), values(2), values(4)}}
                               : interpolate<SimdVec>(values, shape.basis.table, pass.points).slope;
      central = FrameOf<Simd>{pass.dim, {}, {tangent[0], tangent[1], tangent[2]}}.orientation();
    }
    for (const Source& source : sources) {
      if (source.size() > 0 && (last_reads & Read::varying) != 0)
        source.width == 1 ? gather_source<Simd>(source) : gather_source<SimdVec>(source);
    }
  }

  /// The points go in order, from 0. Returns whether the geometry or the result is a new one.
  bool move_to(int point) {
    q = point;
    const bool is_stale = (last_reads & (q == 0 ? Read::varying : Read::place)) != 0;
    if (q > 0 && pass.is_affine && !is_stale) return false;
    locate();
    if (is_stale) evaluate();
    return true;
  }

  /// Reports the cells in whose lanes `marks` has a bit.
  void report(const Simd& marks, CellFault fault) const {
    if (!any(marks)) return;
    for (int lane = 0; lane < pack_width; ++lane) {
      if (marks[lane] != 0) pass.faults.report(cells.cell[lane], fault);
    }
  }

 private:
  /// 4 or 8 for a source that is kept as its modes, and otherwise 0.
  int modes_of(const Source& source) const {
    const int vertices = pass.sides[0].vertices;
    return pass.dim == 3 && source.size() == vertices && vertices % 4 == 0 ? vertices : 0;
  }

  template <class T>
  TENON_INLINE_CALLS void gather_source(const Source& source) {
    const Gathered<T, Simd> values(gathered, source);
    const PackCells own = cells;
    const T first = gather<T>(source, own, 0);
    values.set(0, first);
    for (int n = 1; n < source.size(); ++n) values.set(n, gather<T>(source, own, n) - first);
    if constexpr (!Number<T>) {
      if (&source == &pass.sides[0].coordinates && (last_reads & Read::varying) != 0)
        diameter<Simd>(pass.sides[0].vertices, values).store(size);
    }
    // One component at a time stays in registers.
    for (int c = 0; modes_of(source) == 8 && c < component_count<T>; ++c) {
      Simd modes[8];
      repeat<8>([&](int m) { modes[m] = values(m, c); });
      to_modes(modes);
      repeat<8>([&](int m) { values(m, c) = modes[m]; });
    }
  }

  template <class T>
  TENON_INLINE Terms<T> terms_at(const Source& source) const {
    const Gathered<T, Simd> values(gathered, source);
    const int modes = modes_of(source);
    Terms<T> terms;
    repeat<component_count<T>>([&](int c) {
      const auto value = [&](int n) { return values(n, c); };
      const Terms<Simd> own = modes == 4   ? interpolate_modes<Simd, 4>(value, pass.rule(q).place)
                              : modes == 8 ? interpolate_modes<Simd, 8>(value, pass.rule(q).place)
                                           : interpolate<Simd>(value, source.basis.table, q);
      repeat<basis_terms>([&](int a) { component(terms[a], c) = own[a]; });
    });
    return terms;
  }

  template <class T>
  TENON_INLINE_CALLS void set_field(Index input) {
    store_terms(push_forward(geometry.gradient, terms_at<T>(sources[input])), fields(input));
  }

  TENON_INLINE_CALLS void locate() {
    const Terms<SimdVec> position = terms_at<SimdVec>(pass.sides[0].coordinates);
    repeat<3>([&](int k) { position.value[k].store(x[k]); });
    if (pass.is_affine && q > 0) return;
    const auto keep = [&](const Geometry<Simd>& own) {
      geometry.gradient = own.gradient;
      geometry.ratio = own.ratio;
      if (!pass.is_affine) report(unless_above(own.alignment(central), 0), CellFault::tangled);
      const SimdVec unit = own.normal();
      repeat<3>([&](int k) { unit[k].store(normal[k]); });
    };
    // The usual dimension is a constant here, so that the others cost it nothing.
    pass.dim == 3 ? keep({3, position}) : keep({pass.dim, position});
  }

  void evaluate() {
    for (Index k = 0; k < fields.size(); ++k) {
      if (sources[k].size() > 0) sources[k].width == 1 ? set_field<Simd>(k) : set_field<SimdVec>(k);
    }
    integral.evaluate(*this);
    last_reads = 0;
    for (const Reads own : reads) last_reads |= own;
    if ((last_reads & ~pass.kernel.allowed) == 0) return;
    for (int lane = 0; lane < pack_width; ++lane) pass.note(cells.cell[lane], reads[lane]);
  }
};

}  // namespace tenon::detail
