// Evaluating a function of fields at points, nodes and cells.
//
// Each takes `function(Point p, inputs...)` and its inputs, as `integral` does, and waits.
#pragma once

#include <tenon/form/assembler.hpp>

namespace tenon {
namespace detail {

template <class Function, class... Inputs>
struct Sampled {
  static_assert(std::is_invocable_v<const Function&, const Point&, ValueOf<Inputs>...>,
                "Tenon: a function to evaluate takes (Point p, inputs...).");
  using Returned =
      std::remove_cvref_t<std::invoke_result_t<const Function&, const Point&, ValueOf<Inputs>...>>;
  using Type = std::conditional_t<std::is_arithmetic_v<Returned>, double, Returned>;
  static_assert(std::is_same_v<Type, double> || std::is_same_v<Type, Vec3> ||
                    std::is_same_v<Type, Mat3>,
                "Tenon: this function must return a double, a Vec3 or a Mat3.");

  /// A new array, which `set(pipeline, integral, values)` fills as (item, entry).
  template <class Set>
  static Kokkos::View<Type*, DefaultMemory> array(Assembler& assembler, const char* label,
                                                  Index count, const Set& set,
                                                  const Integral& integral) {
    const auto values = allocate<Type*>(assembler.exec(), label, count);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the type may be double itself.
    const Index width = sizeof(Type) / sizeof(double);
    set(pipeline_of(assembler), integral,
        reinterpret<double>(KernelView(values)).reshape(count, width));
    return values;
  }
};

/// Writes a function's value to the PointData that is its first input.
template <class T, class Function>
struct ToPointData {
  Function function;

  template <class... Values>
  TENON_INLINE double operator()(const Point& p, const T& entry, const Values&... inputs) const {
    const T result = function(p, inputs...);
    const_cast<T&>(entry) = result;
    return 0;
  }
};

void run_at_points(Pipeline& pipeline, Integral integral);
void mean_at_nodes(Pipeline& pipeline, Integral integral, const KernelView<double, 2>& by_node);
void mean_in_cells(Pipeline& pipeline, Integral integral, const KernelView<double, 2>& by_cell);
std::vector<Mat3> means_at(Pipeline& pipeline, const Integral& integral,
                           const std::vector<Vec3>& points);

template <class V, bool OfGradient, class Exact>
struct SquaredError {
  Exact exact;

  KOKKOS_FUNCTION double operator()(const Point& p, const Known<V>& u) const {
    std::conditional_t<OfGradient, Vec3Of<V>, V> error;
    if constexpr (OfGradient) error = u.grad() - exact(p.x());
    if constexpr (!OfGradient) error = u.value() - exact(p.x());
    return inner(error, error);
  }
};

template <class V>
struct OwnValue {
  KOKKOS_FUNCTION V operator()(const Point& /*p*/, const Known<V>& u) const { return u.value(); }
};

/// The default rule can miss an error altogether, since it samples where the error is smallest.
template <class V, class Square>
double norm_of(Assembler& assembler, const Field<V>& u, const Square& square) {
  const int degree = std::max(2 * u.space().element().order + 3, assembler.quadrature_degree());
  return std::sqrt(assembler.integrate(integral(square, u).with_degree(degree)));
}

}  // namespace detail

/// Sets `data` to the function, which is called once at each quadrature point of its rule.
template <class T, class Function, class... Inputs>
void evaluate(Assembler& assembler, const PointData<T>& data, const Function& function,
              const Inputs&... inputs) {
  static_assert(std::is_invocable_r_v<T, const Function&, const Point&, detail::ValueOf<Inputs>...>,
                "Tenon: a function for PointData<T> takes (Point p, inputs...) and returns a T.");
  const detail::ToPointData<T, Function> writer{function};
  detail::run_at_points(detail::pipeline_of(assembler),
                        detail::integral_of_values(writer, data, inputs...));
}

/// The same for a History's trial state. Its committed state stays as it is.
template <class T, class Function, class... Inputs>
void evaluate(Assembler& assembler, const History<T>& history, const Function& function,
              const Inputs&... inputs) {
  history.try_state(
      [&](const PointData<T>& trial) { evaluate(assembler, trial, function, inputs...); });
}

// These four take a function that returns a double, a Vec3 or a Mat3.

/// At each of the space's nodes: the mean over the cells that meet there. With point data among the
/// inputs, each cell gives its own mean.
template <class Function, class... Inputs>
auto recover(Assembler& assembler, const Function& function, const Inputs&... inputs) {
  using Sampled = detail::Sampled<Function, Inputs...>;
  return Sampled::array(assembler, "tenon::recovered", assembler.space().num_nodes(),
                        detail::mean_at_nodes, detail::integral_of_values(function, inputs...));
}

/// For each cell, in the order of `Point::cell()`: the integral over the cell's measure.
template <class Function, class... Inputs>
auto cell_means(Assembler& assembler, const Function& function, const Inputs&... inputs) {
  using Sampled = detail::Sampled<Function, Inputs...>;
  return Sampled::array(assembler, "tenon::cell_means", assembler.space().mesh().num_cells(),
                        detail::mean_in_cells, detail::integral_of_values(function, inputs...));
}

/// For each point, the mean over the cells that hold it. A point that is outside by no more than
/// the mesh's own error stands for the nearest one inside. Any other throws an Error.
template <class Function, class... Inputs>
auto probe_all(Assembler& assembler, const std::vector<Vec3>& points, const Function& function,
               const Inputs&... inputs) {
  using Type = typename detail::Sampled<Function, Inputs...>::Type;
  std::vector<Type> values;
  values.reserve(points.size());
  for (const Mat3& entries : detail::means_at(
           detail::pipeline_of(assembler), detail::integral_of_values(function, inputs...), points))
    values.push_back(std::get<Type>(std::tuple(entries[0][0], entries[0], entries)));
  return values;
}

/// The same for one point. Each call passes over all cells.
template <class Function, class... Inputs>
auto probe(Assembler& assembler, const Vec3& x, const Function& function, const Inputs&... inputs) {
  return probe_all(assembler, {x}, function, inputs...).front();
}

/// A field's values at the `points`.
template <class V>
std::vector<V> probe_all(Assembler& assembler, const std::vector<Vec3>& points, const Field<V>& u) {
  return probe_all(assembler, points, detail::OwnValue<V>(), u);
}

/// A field's value at `x`.
template <class V>
V probe(Assembler& assembler, const Vec3& x, const Field<V>& u) {
  return probe(assembler, x, detail::OwnValue<V>(), u);
}

/// ‖u − exact‖ in L², for a device function `exact(x)`.
template <class V, class Exact>
double l2_error(Assembler& assembler, const Field<V>& u, const Exact& exact) {
  return detail::norm_of(assembler, u, detail::SquaredError<V, false, Exact>{exact});
}

/// ‖∇u − exact_gradient‖ in L²: the H¹ seminorm of the error.
template <class V, class Exact>
double h1_error(Assembler& assembler, const Field<V>& u, const Exact& exact_gradient) {
  return detail::norm_of(assembler, u, detail::SquaredError<V, true, Exact>{exact_gradient});
}

}  // namespace tenon
