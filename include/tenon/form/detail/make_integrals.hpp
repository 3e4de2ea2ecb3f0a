// From a form, whose terms have their types, to the integrals that the compiled code runs.
#pragma once

#include <tenon/form/detail/signatures.hpp>

#ifdef TENON_HAS_GPU
#include <tenon/form/detail/gpu/driver.hpp>
#else
#include <tenon/form/detail/cpu/lanes.hpp>
#endif

namespace tenon::detail {

class Pipeline;

/// The terms of a form that have one type of trial and of test function, before they are sorted by
/// their measures.
struct TermSum {
  struct Part {
    /// None for a term that is not among them.
    std::optional<Measure> measure;
    double factor = 1;
    /// Its own inputs end here.
    std::size_t end = 0;
  };

  /// The solution's inputs come first.
  std::size_t solutions = 0;
  std::vector<Input> inputs = {};
  std::vector<Part> parts = {};
};

/// Adds an Integral for each measure among the terms, and for each side of its functions.
/// `make(active)` gives the kernel that sums the parts with those flags.
void add_integrals(Integrals& all, const Pipeline& pipeline, const TermSum& sum,
                   const std::function<Integral(const std::vector<bool>&)>& make);

/// The Integral that runs `form`, with no measure and no inputs yet.
template <class AnyPointwise>
Integral integral_of(const AnyPointwise& form) {
  Integral integral{AnyPointwise::rank,
                    std::max(component_count<typename AnyPointwise::TrialValue>,
                             component_count<typename AnyPointwise::TestValue>),
                    {},
                    {}};
#ifdef TENON_HAS_GPU
  integral.launch = [form](const DefaultExec& exec, const Pass& pass, std::span<const Source> all) {
    SourceArray<AnyPointwise::sources> sources;
    std::copy_n(all.begin(), AnyPointwise::sources, sources.entries);
    launch_pass(exec, pass, sources, form);
  };
#else
  integral.evaluate = [form](PointPack& pack) { evaluate_lanes(form, pack); };
#endif
  return integral;
}

/// Gives a function's number, Vec3 or Mat3 as the first entries of a Mat3.
template <class F>
struct AsEntries {
  F function;

  template <class At, class... Arguments>
  TENON_INLINE Mat3 operator()(const At& /*at*/, const Arguments&... all) const {
    const auto value = function(all...);
    if constexpr (std::is_same_v<decltype(value), const Mat3>) {
      return value;
    } else if constexpr (std::is_same_v<decltype(value), const Vec3>) {
      return {{value, {}, {}}};
    } else {
      return {{{{static_cast<double>(value), 0, 0}}, {}, {}}};
    }
  }
};

/// The Integral of one function of a point, `function(at, p, inputs...)`, which gives a Mat3.
template <bool HasSides = false, class F, class... Inputs>
Integral integral_of_values(const F& function, const Inputs&... inputs) {
  using Own = PointTerm<Takes::nothing, false, F, ReaderOf<Inputs>...>;
  std::vector<Input> all;
  const Own term{function, List<ReaderOf<Inputs>...>{detail::add_input(all, inputs)...}};
  Integral integral = integral_of(Pointwise<0, Scalar, Scalar, HasSides, Own>{List<Own>(term)});
  integral.inputs = std::move(all);
  return integral;
}

/// One component makes a vector only on a line.
bool has_values_of(bool is_scalar, const Space& space);

/// `kinds` is what the integrand takes.
[[noreturn]] void fail_kinds(const char* kinds, const Space& trial, const Space& test);

/// Which call of an Assembler a form is for.
enum class Job { functional, vector, matrix, residual, jacobian };

/// What a term takes in a job, between functions whose values are `U` and `V`. In a residual, `V`
/// is the unknown's own type if the term allows.
template <Job J, class U, class V, class AnyTerm>
constexpr Takes takes_in() {
  using Own = Signature<AnyTerm>;
  if constexpr (J == Job::functional) {
    return Own::template returns<double> ? Takes::nothing : Takes::absent;
  } else if constexpr (J == Job::vector) {
    return Own::template is_linear<V> ? Takes::nothing : Takes::absent;
  } else if constexpr (J == Job::matrix) {
    return Own::template in_matrix<U, V>();
  } else if constexpr (!std::is_same_v<U, V> &&
                       Own::template in_residual<U, U>() != Takes::absent) {
    return Takes::absent;
  } else {
    return Own::template in_residual<U, V>();
  }
}

/// A form's integrals for one job, on the spaces of a pipeline.
template <Job J, class... AllTerms>
class IntegralMaker {
 public:
  IntegralMaker(const Pipeline& pipeline, const Space& trial, const Space& test,
                const Form<AllTerms...>& form, const AnyField* solution)
      : pipeline_(pipeline), trial_(trial), test_(test), form_(form), solution_(solution) {}

  /// `U` is the type of a residual's unknown. An integrand's `check(space)`, if it has one, may
  /// throw.
  template <class U>
  Integrals make() {
    if constexpr (J != Job::functional && (... || Signature<AllTerms>::has_auto_function())) {
      static_assert(
          sizeof(U) == 0,
          "Tenon: an integrand's Trial, Test and Unknown may not be auto, since their "
          "types say what kind of form it is; write Trial<Scalar>, or Trial<V> in a template.");
    } else {
      std::size_t k = 0;
      std::apply([&](const auto&... terms) { (choose<U>(terms, pairs_[k++]), ...); }, form_.terms);
      add<U, U>();
      if constexpr (J != Job::functional) add<TrialOf<U, Vec3>, Other<U>>();
      if constexpr (J == Job::matrix) {
        add<Scalar, Vec3>();
        add<Vec3, Scalar>();
      }
    }
    return std::move(all_);
  }

 private:
  static constexpr bool has_unknown = J == Job::residual || J == Job::jacobian;
  static constexpr int rank = J == Job::functional                     ? 0
                              : J == Job::vector || J == Job::residual ? 1
                                                                       : 2;

  template <class U>
  using Other = std::conditional_t<Number<U>, Vec3, Scalar>;
  template <class U, class V>
  using TrialOf = std::conditional_t<has_unknown, U, V>;

  /// The types of a term's trial and test functions: whether each is Scalar.
  using Pair = std::pair<bool, bool>;

  template <class U, class V, class AnyTerm>
  static constexpr bool fits = takes_in<J, U, V, AnyTerm>() != Takes::absent;

  /// Sets the types that a term runs with on these spaces.
  template <class U, class AnyTerm>
  void choose(const AnyTerm& term, Pair& pair) const {
    if constexpr (requires { term.integrand.check(test_); }) term.integrand.check(test_);
    if constexpr (J == Job::functional) {
      static_assert(
          fits<U, U, AnyTerm>,
          "Tenon: for a number, an integrand takes (Point p, inputs...) and returns a double.");
      pair = {true, true};
    } else if constexpr (has_unknown) {
      constexpr bool is_alike = fits<U, U, AnyTerm>;
      static_assert(
          is_alike || fits<U, Other<U>, AnyTerm>,
          "Tenon: in a residual, an integrand takes (Unknown<V> u, Test<V> v, Point p, "
          "inputs...) and returns a Dual, or is bilinear or linear; V is that of the Field.");
      pair = {Number<U>, Number<U> == is_alike};
      const bool is_as_field =
          is_alike && trial_.element().value_size() == test_.element().value_size();
      if (!is_as_field && !has_values_of(pair.second, test_))
        fail_kinds(pair.second ? "a Test<Scalar>" : "a Test<Vec3>", trial_, test_);
    } else {
      pair = choose_pair<AnyTerm>();
    }
  }

  template <class AnyTerm>
  Pair choose_pair() const {
    constexpr bool scalars = fits<Scalar, Scalar, AnyTerm>;
    constexpr bool vectors = fits<Vec3, Vec3, AnyTerm>;
    constexpr bool to_vectors = J == Job::matrix && fits<Scalar, Vec3, AnyTerm>;
    constexpr bool to_scalars = J == Job::matrix && fits<Vec3, Scalar, AnyTerm>;
    static_assert(J != Job::matrix || scalars || vectors || to_vectors || to_scalars,
                  "Tenon: for a matrix, an integrand takes (Trial<V> u, Test<V> v, Point p, "
                  "inputs...) and returns a double; V is Scalar or Vec3.");
    static_assert(J != Job::vector || scalars || vectors,
                  "Tenon: for a vector, an integrand takes (Test<V> v, Point p, inputs...) and "
                  "returns a double; V is Scalar or Vec3.");
    const Space& trial = J == Job::matrix ? trial_ : test_;
    const auto suits = [&](bool is_taken, bool u, bool v) {
      return is_taken && has_values_of(u, trial) && has_values_of(v, test_);
    };
    if (suits(scalars, true, true)) return {true, true};
    if (suits(vectors, false, false)) return {false, false};
    if (suits(to_vectors, true, false)) return {true, false};
    if (suits(to_scalars, false, true)) return {false, true};
    fail_kinds(scalars && vectors ? "two Scalar or two Vec3 functions"
               : vectors          ? "Vec3 functions"
               : scalars          ? "Scalar functions"
               : to_vectors       ? "Trial<Scalar> and Test<Vec3>"
                                  : "Trial<Vec3> and Test<Scalar>",
               trial, test_);
  }

  /// A linear term has no derivative.
  template <class U, class V, bool IsInterior, class AnyTerm>
  static constexpr bool joins = AnyTerm::is_interior == IsInterior&& fits<U, V, AnyTerm> &&
                                (J != Job::jacobian ||
                                 takes_in<J, U, V, AnyTerm>() != Takes::nothing);

  template <class U, class V>
  void add() {
    if constexpr ((... || joins<U, V, false, AllTerms>)) add_sum<U, V, false>();
    if constexpr ((... || joins<U, V, true, AllTerms>)) add_sum<U, V, true>();
  }

  /// Adds a term's inputs and its part to `sum`.
  template <class U, class V, bool IsInterior, bool Own, class F, class... Inputs>
  auto point_term(const Term<Own, F, Inputs...>& term, TermSum& sum) const {
    using AnyTerm = Term<Own, F, Inputs...>;
    if constexpr (joins<U, V, IsInterior, AnyTerm>) {
      using Readers = List<ReaderOf<Inputs>...>;
      const Readers readers = std::apply(
          [&](const Inputs&... inputs) {
            return Readers{detail::add_input(sum.inputs, inputs)...};
          },
          term.inputs);
      const bool is_chosen = pairs_[sum.parts.size()] == Pair(Number<U>, Number<V>);
      sum.parts.push_back(
          {is_chosen ? std::optional(term.measure) : std::nullopt, term.factor, sum.inputs.size()});
      constexpr Takes kind = takes_in<J, U, V, AnyTerm>();
      if constexpr (J == Job::functional) {
        return PointTerm<kind, false, AsEntries<F>, ReaderOf<Inputs>...>{
            {term.integrand}, readers, term.factor};
      } else {
        constexpr bool gives_flux = Signature<AnyTerm>::template takes_no_test<kind, U, V>();
        return PointTerm<kind, gives_flux, F, ReaderOf<Inputs>...>{term.integrand, readers,
                                                                   term.factor};
      }
    } else {
      sum.parts.push_back({std::nullopt, 1, sum.inputs.size()});
      return AbsentTerm();
    }
  }

  template <class U, class V, bool IsInterior>
  void add_sum() {
    TermSum sum;
    using Sum = Pointwise<rank, U, V, IsInterior,
                          decltype(point_term<U, V, IsInterior>(std::declval<AllTerms>(), sum))...>;
    for (int side = 0; side < Sum::solutions; ++side)
      sum.inputs.emplace_back(FieldInput{*solution_, side});
    sum.solutions = Sum::solutions;
    Sum form = std::apply(
        [&](const AllTerms&... terms) {
          return Sum{decltype(Sum::terms){point_term<U, V, IsInterior>(terms, sum)...}};
        },
        form_.terms);
    add_integrals(all_, pipeline_, sum, [&](const std::vector<bool>& active) {
      activate(form.terms, active);
      return integral_of(form);
    });
  }

  template <class First, class... Rest>
  static void activate(List<First, Rest...>& terms, const std::vector<bool>& active) {
    terms.first.is_active = active[active.size() - 1 - sizeof...(Rest)];
    if constexpr (sizeof...(Rest) > 0) activate(terms.rest, active);
  }

  const Pipeline& pipeline_;
  const Space& trial_;
  const Space& test_;
  const Form<AllTerms...>& form_;
  const AnyField* solution_;
  std::array<Pair, sizeof...(AllTerms)> pairs_;
  Integrals all_;
};

template <Job J, class U, class... AllTerms>
Integrals make_integrals(const Pipeline& pipeline, const Space& trial, const Space& test,
                         const Form<AllTerms...>& form, const AnyField* solution) {
  return IntegralMaker<J, AllTerms...>(pipeline, trial, test, form, solution).template make<U>();
}

}  // namespace tenon::detail
