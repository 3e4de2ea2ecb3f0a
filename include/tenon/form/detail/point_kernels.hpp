// The work at each quadrature point: the only step that knows the physics.
#pragma once

#include <tenon/form/detail/block_tables.hpp>
#include <tenon/mesh/detail/cell_faults.hpp>
#include <tenon/parallel/detail/ranges.hpp>

namespace tenon::detail {

// An integrand is called with a test function that has one unit term in component c, and a trial
// function with one in component d. `test` and `trial` are their gradients in space.

struct MassIntegrand {
  static constexpr bool uses_gradients = false;
  static constexpr bool couples_components = false;
  double density;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int /*c*/, const Vector3& /*test*/, int /*d*/,
                                                const Vector3& /*trial*/) const {
    return density;
  }
};

struct DiffusionIntegrand {
  static constexpr bool uses_gradients = true;
  static constexpr bool couples_components = false;
  double conductivity;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int /*c*/, const Vector3& test, int /*d*/,
                                                const Vector3& trial) const {
    return conductivity * dot(test, trial);
  }
};

struct ElasticityIntegrand {
  static constexpr bool uses_gradients = true;
  static constexpr bool couples_components = true;
  double lambda;
  double mu;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int c, const Vector3& test, int d,
                                                const Vector3& trial) const {
    return lambda * test[c] * trial[d] +
           mu * (test[d] * trial[c] + (c == d ? dot(test, trial) : 0));
  }
};

/// Calls `body(cell - first_cell, point, frame, weight)` at each point of `count` cells, and
/// reports a cell whose Jacobian does not keep one sign at them.
template <class Body>
void for_each_point(const std::string& label, const DefaultExec& exec,
                    const Coordinates& coordinates, const BlockTables& tables, Index first_cell,
                    Index count, const CellReporter& faults, const Body& body) {
  const CellMap map(coordinates, tables.cells, tables.geometry_basis);
  const KernelView weights = tables.weights;
  launch_for(
      label, range(exec, count * map.points()), KOKKOS_LAMBDA(Index i) {
        const Index cell = i / map.points();
        const int q = static_cast<int>(i % map.points());
        const Frame frame = map(first_cell + cell, q);
        const Vector3 orientation = frame.orientation();
        if (!(dot(orientation, map(first_cell + cell, 0).orientation()) > 0))
          faults.report(first_cell + cell, CellFault::tangled);
        body(cell, q, frame, weights(q) * norm(orientation));
      });
}

template <class Integrand>
void launch_integrand(const DefaultExec& exec, const Coordinates& coordinates,
                      const BlockTables& tables, const Integrand& integrand,
                      const PointTensors& tensors, const CellReporter& faults) {
  const int terms = tensors.terms;
  const int size = static_cast<int>(tensors.values.extent(2));
  for_each_point(
      "tenon::form::point_tensors", exec, coordinates, tables, tensors.first_cell,
      tensors.values.extent(0), faults,
      KOKKOS_LAMBDA(Index cell, int q, const Frame& frame, double weight) {
        Vector3 gradient[3];
        if (Integrand::uses_gradients) frame.invert(gradient);
        bool all_finite = true;
        for (int row = 0; row < size; ++row) {
          for (int column = 0; column < size; ++column) {
            const double value = weight * integrand(row / terms, gradient[row % terms],
                                                    column / terms, gradient[column % terms]);
            tensors.values(cell, q, row, column) = value;
            all_finite &= isfinite(value);
          }
        }
        if (!all_finite) faults.report(tensors.first_cell + cell, CellFault::not_finite);
      });
}

/// Fills `tensors`, and reports the cells that are tangled or whose integrand is not finite.
template <class Integrand>
void evaluate_tensors(const DefaultExec& exec, const Coordinates& coordinates,
                      const BlockTables& tables, const Integrand& integrand,
                      const PointTensors& tensors, const CellReporter& faults) {
  constexpr bool fits =
      std::is_invocable_r_v<double, const Integrand&, int, const Vector3&, int, const Vector3&>;
  static_assert(fits,
                "Tenon: an integrand is called as integrand(test component, test gradient, trial "
                "component, trial gradient) const, and returns a double.");
  require_copyable_to_device<Integrand>();
  if constexpr (fits && !std::is_polymorphic_v<Integrand>)
    launch_integrand(exec, coordinates, tables, integrand, tensors, faults);
}

}  // namespace tenon::detail
