#pragma once

#include <tenon/form/detail/interior.hpp>
#include <tuple>

namespace tenon {
namespace detail {

template <class Integrand, class... Inputs>
struct Term {
  Integrand integrand;
  std::tuple<Inputs...> inputs;
  Measure measure = {};
};

}  // namespace detail

/// A sum of integrals. `integral` makes one; add, subtract and scale them.
template <class... Terms>
struct Form {
  std::tuple<Terms...> terms;

  /// The same over a group of cells or of facets, given as a selector of Mesh::group. Throws if a
  /// term has a group already.
  [[nodiscard]] Form over(const std::string& group) const {
    return changed([&](detail::Measure& measure) {
      if (measure.group) {
        detail::fail("Form: a term is over '", *measure.group, "' already, and cannot be over '",
                     group, "' too; add one form for each group");
      }
      measure.group = group;
    });
  }

  /// The same with another rule than the assembler's.
  [[nodiscard]] Form with_degree(int degree) const {
    return changed([&](detail::Measure& measure) { measure.degree = degree; });
  }

  friend Form operator*(double factor, const Form& form) {
    return form.changed([&](detail::Measure& measure) { measure.factor *= factor; });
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
    std::apply([&](Terms&... term) { (change(term.measure), ...); }, copy.terms);
    return copy;
  }
};

/// The integral over all cells. After its Point, the integrand gets the value of each input: a
/// Known<V> for a Field<V>, a `const T&` for a PointData<T> or History<T>, and a double for OnHost.
template <class Integrand, class... Inputs>
Form<detail::Term<Integrand, Inputs...>> integral(const Integrand& integrand,
                                                  const Inputs&... inputs) {
  static_assert((... && detail::IsInput<Inputs>),
                "Tenon: an input is a Field, PointData, History or OnHost; let the integrand "
                "capture anything else.");
  detail::require_copyable_to_device<Integrand>();
  return {{detail::Term<Integrand, Inputs...>{integrand, {inputs...}}}};
}

/// The integral over all facets between two cells or, with `over`, those of a group. The integrand
/// gets a Sides of each Trial, Test, Unknown and Known.
template <class Integrand, class... Inputs>
auto interior_integral(const Integrand& integrand, const Inputs&... inputs) {
  detail::require_copyable_to_device<Integrand>();
  return integral(detail::Interior<Integrand>{integrand}, detail::on_both_sides(inputs)...);
}

namespace detail {

/// A bare integrand stands for its integral.
template <class Integrand>
auto as_form(const Integrand& integrand) {
  return integral(integrand);
}
template <class... Terms>
const Form<Terms...>& as_form(const Form<Terms...>& form) {
  return form;
}

}  // namespace detail
}  // namespace tenon
