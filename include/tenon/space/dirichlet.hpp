#pragma once

#include <string_view>
#include <tenon/space/field.hpp>
#include <tenon/sparse/constraints.hpp>

namespace tenon {
namespace detail {

/// `value` is a number, a Vec3, or a function of position that gives either.
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION Vec3 value_at(const Value& value, const Vec3& x) {
  if constexpr (std::is_invocable_v<const Value&, const Vec3&>) {
    return as_vec3(value(x));
  } else {
    return as_vec3(value);
  }
}

template <class Predicate>
struct AtNodes {
  Predicate predicate;
  KernelView<const double, 2> positions;

  KOKKOS_FUNCTION bool operator()(Index node) const {
    return predicate(position_of(positions, node));
  }
};

template <class Value>
Array<Vec3*> values_at(const DefaultExec& exec, const KernelView<const double, 2>& positions,
                       const KernelView<const int>& nodes, const Value& value) {
  auto array = allocate<Vec3*>(exec, "tenon::dirichlet::values", nodes.size());
  const KernelView values = array;
  launch_for<false>(
      "tenon::dirichlet::values", range(exec, nodes.size()),
      KOKKOS_LAMBDA(Index i) { values(i) = value_at(value, position_of(positions, nodes(i))); });
  return array;
}

}  // namespace detail

/// Constraints on a space, by group or by position. Where they meet, the later one gives the value,
/// so fixing a group again moves it.
///
/// A value is a number, a Vec3, or a device function of a Vec3 that returns either. `axes` is some
/// of "xyz"; if it is empty, all components are fixed.
class Dirichlet : public Constraints {
 public:
  Dirichlet(const DefaultExec& exec, const Space& space);

  /// `group` is a selector of Mesh::group, of any dimension.
  template <class Value = double>
  void fix(std::string_view group, const Value& value = 0.0, std::string_view axes = "") {
    const Indices nodes = nodes_of(group);
    fix_nodes(nodes, detail::values_at(exec(), positions_, nodes, value), axes);
  }

  /// Fixes the nodes for which the device function `predicate(x)` is true. There must be some.
  template <class Predicate, class Value = double>
  void fix_where(const Predicate& predicate, const Value& value = 0.0, std::string_view axes = "") {
    const Indices nodes = detail::list_where(exec(), space_.num_nodes(),
                                             detail::AtNodes<Predicate>{predicate, positions_});
    if (nodes.size() == 0) detail::fail("Dirichlet::fix_where: the predicate holds at no node");
    fix_nodes(nodes, detail::values_at(exec(), positions_, nodes, value), axes);
  }

  /// The sum of `residual` over a group's fixed dofs, for each component. For A u − b that is the
  /// support's force on the body.
  Vec3 reaction(const Vector& residual, std::string_view group, std::string_view axes = "") const;

  const Space& space() const { return space_; }
  /// For Tenon's other layers.
  const Coordinates& positions() const { return positions_; }
  Indices nodes_of(std::string_view group) const;
  void fix_nodes(const Indices& nodes, const detail::Array<Vec3*>& values, std::string_view axes);

 private:
  Space space_;
  Coordinates positions_;
};

}  // namespace tenon
