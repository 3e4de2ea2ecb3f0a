#pragma once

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

/// A number stands for itself in each component.
KOKKOS_FORCEINLINE_FUNCTION Vec3 as_vec3(double value) { return {{value, value, value}}; }
KOKKOS_FORCEINLINE_FUNCTION Vec3 as_vec3(const Vec3& value) { return value; }

}  // namespace detail

/// A finite-element function. `V` is Scalar, or Vec3 on a space of up to 3 components. Copies share
/// their values.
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

  /// For Tenon's other layers.
  const detail::AnyField& data() const { return data_; }

 private:
  detail::AnyField data_;
};

/// Gives `field` the value `function(x)` at each node. It runs on the device, and waits.
template <class V, class Function>
void interpolate(const Field<V>& field, const Function& function) {
  static_assert(std::is_invocable_r_v<V, const Function&, const Vec3&>,
                "Tenon: a function to interpolate takes a Vec3, and returns the field's type.");
  const DefaultExec exec;
  const Coordinates array = field.space().node_coordinates();
  const KernelView<const double, 2> nodes = array;
  const KernelView values = field.values();
  const detail::DofLayout dofs = field.space().restriction().data().dofs;
  detail::launch_for<false>(
      "tenon::interpolate", detail::range(exec, dofs.nodes), KOKKOS_LAMBDA(Index node) {
        const Vec3 value = detail::as_vec3(function(detail::position_of(nodes, node)));
        for (int c = 0; c < dofs.components.count; ++c)
          values(dofs.dof(static_cast<int>(node), c)) = value[c];
      });
  detail::fence(exec, "tenon::interpolate");
}

}  // namespace tenon
