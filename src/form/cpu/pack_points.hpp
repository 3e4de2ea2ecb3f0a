// Stages 1 to 4 on a CPU: one pack of cells, point by point.
#pragma once

#include <tenon/form/detail/integral.hpp>
#include <tenon/form/detail/stages/gather.hpp>
#include <tenon/form/detail/stages/geometry.hpp>

#include "wide.hpp"

namespace tenon::detail {

/// The cells of a pack. Past the last item, that one is repeated.
struct PackCells {
  int cell[pack_width];

  /// Reports the cells in whose lanes `marks` has a bit.
  void report(const CellReporter& faults, const Wide& marks, CellFault fault) const {
    if (!any(marks)) return;
    for (int lane = 0; lane < pack_width; ++lane) {
      if (marks[lane] != 0) faults.report(cell[lane], fault);
    }
  }
};

template <class Value>
TENON_INLINE Wide in_each(const PackCells& cells, const Value& value) {
  return Wide::of([&](int lane) { return value(cells.cell[lane]); });
}

/// It calls the integrand again only where something that it has read may have changed. So one that
/// reads nothing of a Point or an input is called once by each thread.
class PackPoints {
 public:
  /// `gathered` has the pass's size, and `inputs` an entry for each source.
  PackPoints(const Pass& pass, std::span<const Source> sources, const Integral& integral,
             const KernelView<Wide>& gathered, const KernelView<InputPack>& inputs);

  /// Gathers the pack whose first item is `first`.
  void start(int first);

  /// The points go in order, from 0. Returns whether the geometry or the result is a new one.
  bool move_to(int q);

  const PackCells& cells() const { return cells_; }
  const Geometry<Wide>& geometry() const { return geometry_; }
  /// As PointPack::out.
  TENON_INLINE Wide result(int trial_term, int test_term) const {
    return pack_.out[trial_term][test_term];
  }
  /// What the last call read, in any lane.
  Reads reads() const { return reads_; }

 private:
  /// 4 or 8 for a source that is kept as its modes, and otherwise 0.
  int modes_of(const Source& source) const;
  template <class T>
  void gather_source(const Source& source, bool is_geometry);
  template <class T>
  Terms<T> terms_at(const Source& source, int q) const;
  template <class T>
  void set_input(const Source& source, int q, InputPack& input) const;
  void locate(int q);
  void evaluate(int q);

  const Pass& pass_;
  std::span<const Source> sources_;
  const Integral& integral_;
  KernelView<Wide> gathered_;
  KernelView<InputPack> inputs_;
  PackCells cells_{};
  Reads reads_ = Read::cell;
  WideVec central_;
  Geometry<Wide> geometry_;
  PointPack pack_;
};

}  // namespace tenon::detail
