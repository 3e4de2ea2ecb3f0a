// What the kernels of a matrix-free product share. They take the stages of a form, with the stored
// tensors in the place of geometry, the integrand and the pull-back.
//
// A *unit* of work is an item on a GPU, and a pack of them on a CPU.
#pragma once

#include <tenon/form/detail/stages/interpolate.hpp>

#include "stored_term.hpp"

#ifndef TENON_HAS_GPU
#include "../cpu/simd.hpp"
#endif

namespace tenon::detail {

/// Both set the element vectors of A x.
void apply_by_axes(const DefaultExec& exec, const StoredProduct& product);
void apply_by_tables(const DefaultExec& exec, const StoredProduct& product);

/// Sets the element vectors of the entries that join each dof to component `trial` of its node.
void diagonal_by_tables(const DefaultExec& exec, const StoredProduct& product, int trial);

/// Replaces a function's terms at one point, `at(component, term)`, by the tensor times them. `own`
/// is that of the first item among those in `Real`.
template <class Real, int Usual, class Tensors, class At>
TENON_INLINE void multiply(const StoredProduct& product, const Tensors& own, int q, const At& at) {
  constexpr int most = Usual > 0 ? Usual : most_components;
  const TensorShape kept = TensorShape::usual_or<Usual>(product.shape);
  const auto each_term = [&](const auto& use) {
    for (int d = 0; d < most; ++d) {
      if (d >= kept.components) break;
      repeat<basis_terms>([&](int b) { kept.has(b) ? use(d, b) : void(); });
    }
  };
  const double weight = product.is_uniform ? product.points(q).weight : 1;
  const int point = product.is_uniform ? 0 : q;
  Real given[most][basis_terms] = {};
  each_term([&](int d, int b) { given[d][b] = weight * at(d, b); });
  const auto set = [&](int k) {
    const int row = kept.row(k / basis_terms, k % basis_terms);
    Real sum = 0;
    const auto add = [&](int d, int b) {
      const double& entry = own(kept.entry(row, kept.row(d, b)), point);
      sum += reinterpret_cast<const Real&>(entry) * given[d][b];
    };
    if (kept.has(k % basis_terms)) each_term(add);
    at(k / basis_terms, k % basis_terms) = sum;
  };
  repeat<Usual * basis_terms>(set, kept.components * basis_terms);
}

#ifdef TENON_HAS_GPU

using UnitReal = double;
inline constexpr int unit_items = 1;

TENON_INLINE int items_of(const StoredProduct& /*product*/, int unit) { return unit; }
TENON_INLINE double lane_of(double value, int /*lane*/) { return value; }

/// Calls `body(lanes, unit, is_active, scratch)`. A unit has `count` lanes and `size` of scratch.
template <class Body>
void for_each_unit(const char* label, const DefaultExec& exec, int count, Index size,
                   const Body& body) {
  const auto shape = TeamShape::of<DefaultExec>(Machine::of(exec), body.product.size(), count,
                                                size * Index{sizeof(double)});
  launch_for<false>(
      label, shape.template policy<Body::resident>(exec),
      KOKKOS_LAMBDA(const Team<DefaultExec>& team) {
        const Worker<DefaultExec> worker(team, shape);
        const auto scratch = worker.scratch<double>("tenon::matrix_free::terms");
        worker.for_each_item(
            [&](int item, bool active) { body(worker.lanes(), item, active, scratch); });
      });
}

#else

using UnitReal = Simd;
inline constexpr int unit_items = pack_width;

/// Past the last item, a pack repeats that one.
inline PackCells items_of(const StoredProduct& product, int unit) {
  PackCells items;
  for (int k = 0; k < pack_width; ++k)
    items.cell[k] = min(unit * pack_width + k, product.size() - 1);
  return items;
}
inline double lane_of(const Simd& value, int lane) { return value[lane]; }

/// A CPU's thread does the work of all lanes.
struct OneLane {
  void sync() const {}
  template <class Body>
  void share(int count, const Body& body) const {
    TENON_KEEP_LOOP
    for (int i = 0; i < count; ++i) body(i);
  }
  template <class Load, class Use>
  void share(int count, const Load& load, const Use& use) const {
    share(count, [&](int i) { use(i, load(i)); });
  }
};

template <class Body>
TENON_INLINE_CALLS void run_unit(const Body body, int unit, Index size) {
  // That of the largest hexahedron, with three components.
  constexpr int most_nodes = Axes::most_nodes * Axes::most_nodes * Axes::most_nodes;
  Simd memory[most_components * basis_terms * (most_nodes + 2)];
  const KernelView<Simd> all("tenon::matrix_free::terms", memory, std::size(memory));
  body(OneLane(), unit, true, all.part(0, size));
}

template <class Body>
void for_each_unit(const char* label, const DefaultExec& exec, int /*count*/, Index size,
                   const Body& body) {
  launch_for<false>(label, range(exec, divide_up(body.product.size(), unit_items)),
                    [=](Index unit) { run_unit(body, static_cast<int>(unit), size); });
}

#endif

/// Sets one dof of the element vectors, for the unit's items from `begin` up to `end`.
TENON_INLINE void store(const StoredProduct& product, int unit, int node, int c,
                        const UnitReal& value, int begin, int end) {
  for (int lane = begin; lane < (unit_items > 1 ? end : begin + 1); ++lane)
    product.out(unit * unit_items + lane, product.x.basis.dofs.dof(node, c)) = lane_of(value, lane);
}

}  // namespace tenon::detail
