// Forms: sums of integrals, each with its integrand, its inputs and its measure.
#pragma once

#include <tenon/form/detail/inputs.hpp>
#include <tenon/form/flux.hpp>
#include <tuple>

namespace tenon {
namespace detail {

template <bool IsInterior, class Integrand, class... Readers>
struct Term {
  static constexpr bool is_interior = IsInterior;

  Integrand integrand;
  List<Readers...> readers;
  std::vector<Input> inputs;
  Measure measure = {.is_interior = IsInterior};
  double factor = 1;
};

}  // namespace detail

/// A sum of integrals. `integral` makes one; add, subtract and scale them.
template <class... Terms>
struct Form {
  std::tuple<Terms...> terms;

  /// The same over a group of cells or of facets, given as a selector of Mesh::group. Throws if a
  /// term has a group already.
  [[nodiscard]] Form over(const std::string& group) const {
    return changed([&](detail::Measure& measure, double& /*factor*/) {
      if (measure.group) {
        detail::fail("Form: a term is over '", *measure.group, "' already, and cannot be over '",
                     group, "' too; add one form for each group");
      }
      measure.group = group;
    });
  }

  /// The same with another rule than the assembler's.
  [[nodiscard]] Form with_degree(int degree) const {
    return changed([&](detail::Measure& measure, double& /*factor*/) { measure.degree = degree; });
  }

  friend Form operator*(double factor, const Form& form) {
    return form.changed([&](detail::Measure& /*measure*/, double& own) { own *= factor; });
  }
  friend Form operator-(const Form& form) { return -1.0 * form; }

  template <class... Others>
  Form<Terms..., Others...> operator+(const Form<Others...>& other) const {
    return {std::tuple_cat(terms, other.terms)};
  }
  template <class... Others>
  Form<Terms..., Others...> operator-(const Form<Others...>& other) const {
    return *this + -other;
  }

 private:
  template <class Change>
  Form changed(const Change& change) const {
    Form copy = *this;
    std::apply([&](Terms&... term) { (change(term.measure, term.factor), ...); }, copy.terms);
    return copy;
  }
};

namespace detail {

template <bool IsInterior, class Integrand, class... Inputs>
auto make_form(const Integrand& integrand, const Inputs&... inputs) {
  static_assert(
      (... && requires { typename ReaderOf<Inputs>; }),
      "Tenon: an input is a Field, PointData, History, Parameter or OnHost; let the integrand "
      "capture anything else.");
  require_copyable_to_device<Integrand>();
  using Own = Term<IsInterior, Integrand, ReaderOf<Inputs, IsInterior>...>;
  std::vector<Input> all;
  return Form<Own>{
      Own{integrand, decltype(Own::readers){add_input<IsInterior>(all, inputs)...}, all}};
}

/// A bare integrand stands for its integral.
template <class Integrand>
auto as_form(const Integrand& integrand) {
  return make_form<false>(integrand);
}
template <class... Terms>
const Form<Terms...>& as_form(const Form<Terms...>& form) {
  return form;
}

template <class AnyForm>
inline constexpr bool has_interior_term = false;
template <class... Terms>
inline constexpr bool has_interior_term<Form<Terms...>> = (... || Terms::is_interior);

}  // namespace detail

/// The integral over all cells. After its Point, the integrand gets the value of each input: a
/// Known<V> for a Field<V>, a `const T&` for a PointData<T> or History<T>, and a double for a
/// Parameter or OnHost.
template <class Integrand, class... Inputs>
auto integral(const Integrand& integrand, const Inputs&... inputs) {
  return detail::make_form<false>(integrand, inputs...);
}

/// The integral over all facets between two cells or, with `over`, those of a group. The integrand
/// gets a Sides of each Trial, Test, Unknown and Known.
template <class Integrand, class... Inputs>
auto interior_integral(const Integrand& integrand, const Inputs&... inputs) {
  return detail::make_form<true>(integrand, inputs...);
}

}  // namespace tenon
