// From a typed term to its job. An integrand's signature says what kind of form it is.
#pragma once

#include <tenon/form/detail/pack_passes.hpp>
#include <tenon/form/form.hpp>

namespace tenon::detail {

template <class Pass, class AllReaders>
TENON_ONE_HOST_COPY void run_pass(const Pass& pass, const AllReaders& readers,
                                  const PointBatch& batch, Index i) {
  const BatchPoint here{batch, i, batch.geometry(i)};
  readers.run(pass, here, here);
}

template <class Pass, class AllReaders>
void launch_pass(const DefaultExec& exec, const Pass& pass, const AllReaders& readers,
                 const PointBatch& batch) {
  launch_for<false>(
      "tenon::form::integrand", range(exec, batch.geometry.size()),
      KOKKOS_LAMBDA(Index i) { run_pass(pass, readers, batch, i); });
}

template <class Pass, class... Sources>
TermJob make_job(const Measure& measure, const Pass& pass, const Sources&... sources) {
  const Readers<ReaderOf<Sources>...> readers{detail::reader(sources)...};
  TermJob job{measure,
              {detail::erased(sources)...},
              [pass, readers](const DefaultExec& exec, const PointBatch& batch) {
                launch_pass(exec, pass, readers, batch);
              }};
  add_packs(job, pass, readers);
  return job;
}

/// The job of a term, with the inputs `first` before its own.
template <class Pass, class F, class... Sources, class... First>
TermJob job_of(const Term<F, Sources...>& term, const First&... first) {
  return std::apply(
      [&](const Sources&... sources) {
        return make_job(term.measure, Pass{term.integrand}, first..., sources...);
      },
      term.inputs);
}

/// Whether a term's integrand takes `Arguments`, a Point and its inputs, and returns a `Result`.
template <class AnyTerm, class Result, class... Arguments>
inline constexpr bool takes = false;
template <class F, class... Sources, class Result, class... Arguments>
inline constexpr bool takes<Term<F, Sources...>, Result, Arguments...> =
    std::is_invocable_r_v<Result, const F&, const Arguments&..., const Point&, ValueOf<Sources>...>;

template <class AnyTerm, class V>
inline constexpr bool is_linear = takes<AnyTerm, double, Test<V>>;
template <class AnyTerm, class V>
inline constexpr bool is_bilinear = takes<AnyTerm, double, Trial<V>, Test<V>>;
template <class AnyTerm, class V>
inline constexpr bool is_nonlinear = takes<AnyTerm, Dual, Unknown<V>, Test<V>>;

/// The job that suits the space, from an integrand that takes scalars, vectors or both.
template <template <class, class> class Pass, bool Scalars, bool Vectors, class AnyTerm>
TermJob job_for_space(const Space& space, [[maybe_unused]] const AnyTerm& term) {
  const int count = space.element().components.count;
  if constexpr (Scalars) {
    if (count == 1) return job_of<Pass<Scalar, decltype(term.integrand)>>(term);
  }
  if constexpr (Vectors) {
    // One component makes a vector only on a line.
    if (count > 1 || space.mesh().dim() == 1)
      return job_of<Pass<Vec3, decltype(term.integrand)>>(term);
  }
  fail("Assembler: the integrand takes ", Vectors ? "Vec3" : "Scalar",
       " functions, but the space has ", count, count == 1 ? " component" : " components");
}

template <class Integrand>
concept ChecksItsSpace = requires(const Integrand& integrand, const Space& space) {
  integrand.check(space);
};

/// `job(term)` for each term that gives one. An integrand's `check(space)`, if it has one, may
/// throw.
template <class AnyForm, class Job>
std::vector<TermJob> jobs_of(const Space& space, const AnyForm& form, const Job& job) {
  std::vector<TermJob> jobs;
  const auto add = [&](const auto& term) {
    if constexpr (ChecksItsSpace<decltype(term.integrand)>) term.integrand.check(space);
    if (std::optional<TermJob> made = job(term)) jobs.push_back(std::move(*made));
  };
  std::apply([&](const auto&... terms) { (add(terms), ...); }, form.terms);
  return jobs;
}

template <class AnyTerm>
std::optional<TermJob> matrix_job(const Space& space, const AnyTerm& term) {
  constexpr bool scalars = is_bilinear<AnyTerm, Scalar>;
  constexpr bool vectors = is_bilinear<AnyTerm, Vec3>;
  static_assert(scalars || vectors,
                "Tenon: for a matrix, an integrand takes (Trial<V> u, Test<V> v, Point p, "
                "inputs...) and returns a double; V is Scalar or Vec3.");
  return job_for_space<BilinearPass, scalars, vectors>(space, term);
}

template <class AnyTerm>
std::optional<TermJob> vector_job(const Space& space, const AnyTerm& term) {
  constexpr bool scalars = is_linear<AnyTerm, Scalar>;
  constexpr bool vectors = is_linear<AnyTerm, Vec3>;
  static_assert(scalars || vectors,
                "Tenon: for a vector, an integrand takes (Test<V> v, Point p, inputs...) and "
                "returns a double; V is Scalar or Vec3.");
  return job_for_space<LinearPass, scalars, vectors>(space, term);
}

template <class V, class AnyTerm>
constexpr void require_residual_term() {
  static_assert(is_bilinear<AnyTerm, V> || is_nonlinear<AnyTerm, V> || is_linear<AnyTerm, V>,
                "Tenon: in a residual, an integrand takes (Unknown<V> u, Test<V> v, Point p, "
                "inputs...) and returns a Dual, or is bilinear or linear; V is that of the Field.");
}

template <class V, class AnyTerm>
std::optional<TermJob> residual_job([[maybe_unused]] const AnyTerm& term,
                                    [[maybe_unused]] const Field<V>& u) {
  require_residual_term<V, AnyTerm>();
  if constexpr (is_nonlinear<AnyTerm, V> || is_bilinear<AnyTerm, V>) {
    return job_of<ResidualPass<V, decltype(term.integrand), is_nonlinear<AnyTerm, V>>>(term, u);
  } else if constexpr (is_linear<AnyTerm, V>) {
    return job_of<LinearPass<V, decltype(term.integrand)>>(term);
  } else {
    return std::nullopt;
  }
}

/// A linear term has no derivative, and gives no job.
template <class V, class AnyTerm>
std::optional<TermJob> jacobian_job([[maybe_unused]] const AnyTerm& term,
                                    [[maybe_unused]] const Field<V>& u) {
  require_residual_term<V, AnyTerm>();
  if constexpr (is_nonlinear<AnyTerm, V>) {
    return job_of<JacobianPass<V, decltype(term.integrand)>>(term, u);
  } else if constexpr (is_bilinear<AnyTerm, V>) {
    return job_of<BilinearPass<V, decltype(term.integrand)>>(term);
  } else {
    return std::nullopt;
  }
}

template <class AnyTerm>
std::optional<TermJob> functional_job([[maybe_unused]] const AnyTerm& term) {
  static_assert(
      takes<AnyTerm, double>,
      "Tenon: for a number, an integrand takes (Point p, inputs...) and returns a double.");
  if constexpr (takes<AnyTerm, double>) {
    return job_of<ValuePass<decltype(term.integrand)>>(term);
  } else {
    return std::nullopt;
  }
}

}  // namespace tenon::detail
