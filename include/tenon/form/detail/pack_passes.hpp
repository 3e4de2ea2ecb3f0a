// An integrand's tensors on packs of cells, for one trial component. For CPUs only.
#pragma once

#include <tenon/form/detail/point_passes.hpp>
#include <tenon/form/detail/term_job.hpp>

namespace tenon::detail {

/// Only matrices between functions of one type have a pass on packs.
template <class Pass, class AllReaders>
void add_packs(TermJob& /*job*/, const Pass& /*pass*/, const AllReaders& /*readers*/) {}

#ifndef TENON_HAS_GPU

/// The function whose only term that is not 0 is `term` of `component`, which is 1.
template <class V, Role R>
FunctionAtPoint<V, R> unit_along_axes(int component, int term) {
  const auto value = [&](int c) { return c == component && term == 0 ? 1.0 : 0.0; };
  const auto gradient = [&](int c) {
    return vec_of([&](int k) { return c == component && term == 1 + k ? 1.0 : 0.0; });
  };
  if constexpr (Number<V>) {
    return {value(component), gradient(component)};
  } else {
    return {vec_of(value), vec_of(gradient)};
  }
}

/// Calls `use(at, p, inputs...)` at each point. The loop over lanes is for the compiler's SIMD.
template <class AllReaders, class Use>
void for_each_packed_point(const PackBatch& batch, const AllReaders& readers, PointUse& asked,
                           const Use& use) {
  for (Index pack = 0; pack < batch.points.extent(0); ++pack) {
    for (Index q = 0; q < batch.points.extent(1); ++q) {
      TENON_INDEPENDENT_LANES
      for (int lane = 0; lane < pack_width; ++lane) {
        const PackedPoint at{batch, pack, q, lane};
        readers.run([&](const auto&... inputs) { use(at, at.point(asked), inputs...); }, at);
      }
    }
  }
}

// Both take copies, which no store can change, and inline all that they call. So what is the same
// at every point is computed once.

/// The 16 calls are unrolled: their arguments are then constants, and they share a coefficient.
template <class V, class F, class AllReaders>
__attribute__((flatten)) bool run_on_packs(const BilinearPass<V, V, F> pass,
                                           const AllReaders readers, const PackBatch batch,
                                           int trial) {
  PointUse asked;
  const int components = Number<V> ? 1 : static_cast<int>(batch.tensors.extent(0));
  for (int test = 0; test < components; ++test) {
    const auto write = [&](const PackedPoint& at, const Point& p, const auto&... inputs) {
      TensorPack& out = batch.tensors(test, at.pack, at.q);
#pragma GCC unroll 16
      for (int k = 0; k < basis_terms * basis_terms; ++k) {
        const int a = k / basis_terms;
        const int b = k % basis_terms;
        out.entry[a][b].lane[at.lane] =
            pass.f(unit_along_axes<V, Role::trial>(trial, b),
                   unit_along_axes<V, Role::test>(test, a), p, inputs...);
      }
    };
    for_each_packed_point(batch, readers, asked, write);
  }
  // The count is not a constant, so that both calls run the same code, and round alike.
  for (Index call = 0; call < (trial == 0 ? batch.linearity.extent(0) : 0); ++call) {
    const Mat3 axes = tenon::identity();
    const auto u = mixed<V, Role::trial>(axes.entries, components, call > 0 ? trial_scale : 1);
    const auto v = mixed<V, Role::test>(axes.entries, components, call > 0 ? test_scale : 1);
    const auto write = [&](const PackedPoint& at, const Point& p, const auto&... inputs) {
      batch.linearity(call, at.pack, at.q).lane[at.lane] = pass.f(u, v, p, inputs...);
    };
    for_each_packed_point(batch, readers, asked, write);
  }
  return asked.place;
}

/// The calls for one trial term follow each other, so that they can share the stress or flux.
template <class V, class F, class AllReaders>
__attribute__((flatten)) bool run_on_packs(const JacobianPass<V, V, F> pass,
                                           const AllReaders readers, const PackBatch batch,
                                           int trial) {
  PointUse asked;
  const int tests = basis_terms * (Number<V> ? 1 : static_cast<int>(batch.tensors.extent(0)));
  for (int b = 0; b < basis_terms; ++b) {
    const auto direction = unit_along_axes<V, Role::trial>(trial, b);
    const auto write_all = [&](const PackedPoint& at, const Point& p, const Known<V>& known,
                               const auto&... inputs) {
      const Unknown<V> u = seeded(known, direction);
      const auto write = [&](int test) {
        const int a = test % basis_terms;
        const auto v = unit_along_axes<V, Role::test>(test / basis_terms, a);
        batch.tensors(test / basis_terms, at.pack, at.q).entry[a][b].lane[at.lane] =
            Dual(pass.f(u, v, p, inputs...)).derivative;
      };
      if constexpr (Number<V>) {
#pragma GCC unroll 4
        for (int test = 0; test < basis_terms; ++test) write(test);
      } else {
        for (int test = 0; test < tests; ++test) write(test);
      }
    };
    for_each_packed_point(batch, readers, asked, write_all);
  }
  return asked.place;
}

template <class V, class F, class AllReaders>
void add_packs(TermJob& job, const BilinearPass<V, V, F>& pass, const AllReaders& readers) {
  job.on_packs = [=](const PackBatch& batch, int trial) {
    return run_on_packs(pass, readers, batch, trial);
  };
  job.must_be_linear = true;
}

template <class V, class F, class AllReaders>
void add_packs(TermJob& job, const JacobianPass<V, V, F>& pass, const AllReaders& readers) {
  job.on_packs = [=](const PackBatch& batch, int trial) {
    return run_on_packs(pass, readers, batch, trial);
  };
}

#endif

}  // namespace tenon::detail
