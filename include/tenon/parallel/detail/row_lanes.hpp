// Kernels over the rows of a sparse matrix. On a GPU several vector lanes share each row, so that
// they read neighbouring entries. On a host one thread has the row to itself. The order of a sum
// depends on the matrix's size alone, so its bits are the same on every run.
#pragma once

#include <bit>
#include <tenon/parallel/detail/lanes.hpp>
#include <tenon/parallel/detail/ranges.hpp>

namespace tenon::detail {

template <int N>
struct Sums {
  double entries[N] = {};

  KOKKOS_FORCEINLINE_FUNCTION double& operator[](int i) { return entries[i]; }
  KOKKOS_FORCEINLINE_FUNCTION double operator[](int i) const { return entries[i]; }
  KOKKOS_FORCEINLINE_FUNCTION Sums& operator+=(const Sums& other) {
    for (int i = 0; i < N; ++i) entries[i] += other.entries[i];
    return *this;
  }
};

}  // namespace tenon::detail

template <int N>
struct Kokkos::reduction_identity<tenon::detail::Sums<N>> {
  KOKKOS_FORCEINLINE_FUNCTION static tenon::detail::Sums<N> sum() { return {}; }
};

namespace tenon::detail {

/// The lanes of one row. All of them make each call, and all get its result.
struct RowLanes {
#ifdef TENON_HAS_GPU
  const Team<DefaultExec>& team;
#endif

  /// Calls `body(k)` for each k in [0, count).
  template <class Body>
  TENON_INLINE void share(int count, const Body& body) const {
#ifdef TENON_HAS_GPU
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, count), body);
#else
    for (int k = 0; k < count; ++k) body(k);
#endif
  }

  /// What `add(k, sums)` adds up.
  template <int N, class Add>
  TENON_INLINE Sums<N> sums(int count, const Add& add) const {
    Sums<N> result;
#ifdef TENON_HAS_GPU
    Kokkos::parallel_reduce(Kokkos::ThreadVectorRange(team, count), add, result);
#else
    for (int k = 0; k < count; ++k) add(k, result);
#endif
    return result;
  }

  template <class Term>
  TENON_INLINE double sum(int count, const Term& term) const {
#ifdef TENON_HAS_GPU
    return sums<1>(count, [&](int k, Sums<1>& partial) { partial[0] += term(k); })[0];
#else
    // A host would otherwise wait for each addition before the next.
    double result = 0;
    Index k = 0;
    for (; k + 4 <= count; k += 4) result += (term(k) + term(k + 1)) + (term(k + 2) + term(k + 3));
    for (; k < count; ++k) result += term(k);
    return result;
#endif
  }

  /// The greatest `value(k)`, or the lowest number of its type if there is none.
  template <class Value>
  TENON_INLINE auto greatest(int count, const Value& value) const {
    using Number = decltype(value(0));
    Number most = Kokkos::reduction_identity<Number>::max();
    const auto raise = [&](int k, Number& partial) { partial = max(partial, value(k)); };
#ifdef TENON_HAS_GPU
    Kokkos::parallel_reduce(Kokkos::ThreadVectorRange(team, count), raise,
                            Kokkos::Max<Number>(most));
#else
    for (int k = 0; k < count; ++k) raise(k, most);
#endif
    return most;
  }

  /// Only one lane calls `body()`.
  template <class Body>
  TENON_INLINE void once(const Body& body) const {
    share(1, [&](int) { body(); });
  }
};

/// Calls `body(row, lanes)` for each row. All rows together have about this many `entries`.
template <class Body>
void for_each_row(const std::string& label, const DefaultExec& exec, Index rows,
                  [[maybe_unused]] Index entries, const Body& body) {
#ifdef TENON_HAS_GPU
  constexpr int lanes_in_team = 128;
  // Fewer rows than this cannot fill a GPU unless each lane takes a single entry.
  constexpr Index many_rows = 30'000;
  if (rows == 0) return;
  const auto wanted =
      static_cast<unsigned>(std::clamp<Index>(entries / rows / (rows < many_rows ? 1 : 4), 1, 32));
  const int width = static_cast<int>(std::bit_ceil(wanted));
  const int threads = lanes_in_team / width;
  launch_for(
      label,
      without_staging(Kokkos::TeamPolicy<DefaultExec>(
          exec, static_cast<int>((rows + threads - 1) / threads), threads, width)),
      KOKKOS_LAMBDA(const Team<DefaultExec>& team) {
        const Index row = Index{team.league_rank()} * threads + team.team_rank();
        if (row < rows) body(row, RowLanes{team});
      });
#else
  launch_for(label, range(exec, rows), [=](Index row) { body(row, RowLanes()); });
#endif
}

}  // namespace tenon::detail
