// Finite-element functions, each a space with its dof values, and interpolation into them.
#pragma once

#include <tenon/check/detail/data_of.hpp>
#include <tenon/mesh/detail/cell_map.hpp>
#include <tenon/space/space.hpp>
#include <tenon/sparse/linear_algebra.hpp>

namespace tenon {
namespace detail {

/// A Field of either type.
struct AnyField {
  Space space;
  Vector values;
  bool is_scalar;

  /// Throws unless the values and the type fit the space.
  AnyField(const Space& on, const Vector& dofs, bool scalar);
};

/// It waits.
Vector copy_of(const Vector& values);

/// A number stands for itself in each component.
KOKKOS_FORCEINLINE_FUNCTION Vec3 as_vec3(double value) { return {{value, value, value}}; }
KOKKOS_FORCEINLINE_FUNCTION Vec3 as_vec3(const Vec3& value) { return value; }

/// A function's values at some positions.
using Evaluator = std::function<Array<Vec3*>(const DefaultExec&, const Coordinates&)>;

/// Whether `Value` is a Vec3, or a function of position that gives one.
template <class Value>
inline constexpr bool gives_vectors =
    std::is_same_v<Value, Vec3> || std::is_invocable_r_v<Vec3, const Value&, const Vec3&>;

/// `value` is a number, a Vec3, or a function of position that gives either.
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION Vec3 value_at(const Value& value, const Vec3& x) {
  if constexpr (std::is_invocable_v<const Value&, const Vec3&>) {
    return as_vec3(value(x));
  } else {
    static_assert(std::is_convertible_v<Value, double> || std::is_convertible_v<Value, Vec3>,
                  "Tenon: a value is a number, a Vec3, or a function of the position such as "
                  "KOKKOS_LAMBDA(Vec3 x).");
    return as_vec3(value);
  }
}

template <class Value>
Array<Vec3*> values_at(const DefaultExec& exec, const KernelView<const double, 2>& positions,
                       const Value& value) {
  auto array = allocate<Vec3*>(exec, "tenon::interpolate::values", positions.extent(0));
  const KernelView values = array;
  launch_for<false>(
      "tenon::interpolate::values", range(exec, values.size()),
      KOKKOS_LAMBDA(Index i) { values(i) = value_at(value, position_of(positions, i)); });
  return array;
}

template <class Value>
Evaluator evaluator(const Value& value) {
  return
      [&value](const DefaultExec& exec, const Coordinates& x) { return values_at(exec, x, value); };
}

/// The dofs of a function at each of the listed nodes. It waits.
Array<Vec3*> dofs_of(const DefaultExec& exec, const Space& space, const Indices& nodes,
                     const Evaluator& function);

void interpolate_any(const AnyField& field, const Evaluator& function);

}  // namespace detail

/// A finite-element function. `V` is Scalar, or Vec3 on any space. Copies share their values, as
/// Views do; `clone()` gives one that does not.
template <class V>
class Field {
  static_assert(std::is_same_v<V, Scalar> || std::is_same_v<V, Vec3>,
                "Tenon: a field's values are Scalar or Vec3.");

 public:
  /// Zeros.
  explicit Field(const Space& space) : Field(space, Vector("tenon::field", space.num_dofs())) {}
  /// Shares `values`.
  Field(const Space& space, const Vector& values) : data_(space, values, Number<V>) {}

  const Space& space() const { return data_.space; }
  const Vector& values() const { return data_.values; }
  operator const Vector&() const { return data_.values; }

  /// A field with the same values, in memory of its own.
  [[nodiscard]] Field clone() const { return {space(), detail::copy_of(values())}; }

 private:
  friend detail::Access;
  detail::AnyField data_;
};

/// What a solver takes a Vector or a Field as. It checks a Field's space against its other
/// arguments.
struct DofValues {
  Vector values;
  /// @private
  std::string space = {};

  template <class V>
  DofValues(const Field<V>& field)
      : values(field.values()), space(detail::name_of(field.space())) {}
  template <std::convertible_to<Vector> View>
  DofValues(const View& view) : values(view) {}
};

/// Gives `field` the dofs of `function(x)`: its values at the nodes, or its moments. It runs on the
/// device, and waits.
template <class V, class Function>
void interpolate(const Field<V>& field, const Function& function) {
  static_assert(std::is_invocable_r_v<V, const Function&, const Vec3&>,
                "Tenon: a function to interpolate takes a Vec3, and returns the field's type.");
  detail::interpolate_any(detail::data_of(field), detail::evaluator(function));
}

}  // namespace tenon
