// What the kernels of a matrix-free product share. They take the stages of a form, with the stored
// tensors in the place of geometry, the integrand and the pull-back.
//
// A *unit* of work is an item on a GPU, and a pack of them on a CPU.
#pragma once

#include "stored_term.hpp"

#ifndef TENON_HAS_GPU
#include "../cpu/wide.hpp"
#endif

namespace tenon::detail {

#ifdef TENON_HAS_GPU
using UnitReal = double;
inline constexpr int unit_items = 1;
#else
using UnitReal = Wide;
inline constexpr int unit_items = pack_width;
#endif

/// A kernel's view of one piece's tensors, its input and its element vectors.
struct StoredProduct {
  TensorShape shape;
  KernelView<const double, 4> tensors;
  KernelView<const RulePoint> points;
  bool is_uniform;
  Divisor by_group;
  /// (item, node)
  KernelView<const int, 2> nodes;
  DofLayout global;
  DofLayout local;
  KernelView<const double> x;
  KernelView<double, 2> out;

  /// One item's tensors: (entry, point).
  TENON_INLINE auto tensors_of(int item) const {
    const int group = item / by_group;
    return tensors.subview(group, Kokkos::ALL, Kokkos::ALL, item - group * tensors.extent(3));
  }

  /// Replaces a function's terms at one point, `at(component, term)`, by the tensor times them.
  /// `own` is that of the first item among those in `Real`.
  template <class Real, int Usual, class Tensors, class At>
  TENON_INLINE void multiply(const Tensors& own, int q, const At& at) const {
    constexpr int most = Usual > 0 ? Usual : most_components;
    const TensorShape kept = TensorShape::usual_or<Usual>(shape);
    const auto each_term = [&](const auto& use) {
      TENON_UNROLL
      for (int d = 0; d < most; ++d) {
        if (d >= kept.components) break;
        TENON_UNROLL_ALWAYS
        for (int b = 0; b < basis_terms; ++b) {
          if (kept.has(b)) use(d, b);
        }
      }
    };
    const double weight = is_uniform ? points(q).weight : 1;
    Real given[most][basis_terms] = {};
    each_term([&](int d, int b) { given[d][b] = weight * at(d, b); });
    const auto set = [&](int c, int a) {
      Real sum = 0;
      if (kept.has(a)) {
        each_term([&](int d, int b) {
          const double& entry = own(kept.entry(kept.row(c, a), kept.row(d, b)), is_uniform ? 0 : q);
          sum += reinterpret_cast<const Real&>(entry) * given[d][b];
        });
      }
      at(c, a) = sum;
    };
    if constexpr (Usual > 0) {
      TENON_UNROLL_ALWAYS
      for (int k = 0; k < Usual * basis_terms; ++k) set(k / basis_terms, k % basis_terms);
    } else {
      for (int k = 0; k < kept.components * basis_terms; ++k) set(k / basis_terms, k % basis_terms);
    }
  }

  TENON_INLINE int items() const { return static_cast<int>(out.extent(0)); }

  /// Past the last item, a pack repeats that one.
  TENON_INLINE UnitReal load(int unit, int node, int c) const {
    const auto value = [&](int item) { return x(global.dof(nodes(item, node), c)); };
#ifdef TENON_HAS_GPU
    return value(unit);
#else
    return Wide::of([&](int lane) { return value(min(unit * unit_items + lane, items() - 1)); });
#endif
  }

  /// For the unit's items from `begin` up to `end`.
  TENON_INLINE void store(int unit, int node, int c, const UnitReal& value,
                          [[maybe_unused]] int begin, [[maybe_unused]] int end) const {
#ifdef TENON_HAS_GPU
    out(unit, local.dof(node, c)) = value;
#else
    for (int lane = begin; lane < end; ++lane)
      out(unit * unit_items + lane, local.dof(node, c)) = value[lane];
#endif
  }
};

/// Both set the element vectors of A x.
void apply_by_axes(const DefaultExec& exec, const StoredPiece& stored,
                   const StoredProduct& product);
void apply_by_tables(const DefaultExec& exec, const StoredPiece& stored,
                     const StoredProduct& product);

/// Sets the element vectors of the entries that join each dof to component `trial` of its node.
void diagonal_by_tables(const DefaultExec& exec, const StoredPiece& stored,
                        const StoredProduct& product, int trial);

#ifdef TENON_HAS_GPU

/// Calls `body(lanes, unit, is_active, scratch)` for each unit, with `count` lanes and `size` of
/// scratch.
template <class Body>
void for_each_unit(const char* label, const DefaultExec& exec, int items, int count, Index size,
                   const Body& body) {
  const auto shape =
      TeamShape::of<DefaultExec>(Machine::of(exec), items, count, size * Index{sizeof(double)});
  launch_for<false>(
      label, shape.policy<Body::resident>(exec), KOKKOS_LAMBDA(const Team<DefaultExec>& team) {
        const Worker<DefaultExec> worker(team, shape);
        const auto scratch = worker.scratch<double>("tenon::matrix_free::terms");
        worker.for_each_item(
            [&](int item, bool active) { body(worker.lanes(), item, active, scratch); });
      });
}

#else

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
  Wide memory[most_components * basis_terms * (most_nodes + 2)];
  const KernelView<Wide> all("tenon::matrix_free::terms", memory, std::size(memory));
  body(OneLane(), unit, true, all.part(0, size));
}

template <class Body>
void for_each_unit(const char* label, const DefaultExec& exec, int items, int /*count*/, Index size,
                   const Body& body) {
  launch_for<false>(label, range(exec, divide_up(items, unit_items)),
                    [=](Index unit) { run_unit(body, static_cast<int>(unit), size); });
}

#endif

}  // namespace tenon::detail
