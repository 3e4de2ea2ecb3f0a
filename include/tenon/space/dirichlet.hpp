// Essential boundary conditions, given by mesh group or by position, and their reactions.
#pragma once

#include <string_view>
#include <tenon/space/field.hpp>
#include <tenon/sparse/constraints.hpp>

namespace tenon {

class Dirichlet;

namespace detail {

template <class Predicate>
struct AtNodes {
  Predicate predicate;
  KernelView<const double, 2> positions;

  KOKKOS_FUNCTION bool operator()(Index node) const {
    return predicate(position_of(positions, node));
  }
};

/// Throws if the group has none on any rank.
Indices nodes_to_fix(const Space& space, std::string_view group);

/// Unless the values `are_vectors`, each is one number in all its components.
void fix_nodes(Dirichlet& constraints, const Indices& nodes, const Array<Vec3*>& values,
               std::string_view axes, bool are_vectors);

/// Lists the positions at which a predicate holds.
using Chooser = std::function<Indices(const Coordinates&)>;

void fix_chosen(Dirichlet& constraints, const Chooser& choose, const Evaluator& value,
                std::string_view axes, bool are_vectors);

}  // namespace detail

/// Constraints on a space, by group or by position. Where they meet, the later one gives the value,
/// so fixing a group again moves it.
///
/// A value is a number, a Vec3, or a device function of a Vec3 that returns either. `axes` is some
/// of "xyz"; if it is empty, all components are fixed. A Nédélec space takes the tangential part of
/// the value, and a Raviart-Thomas space the normal part; they have no axes.
class Dirichlet : public Constraints {
 public:
  Dirichlet(const DefaultExec& exec, const Space& space);

  /// `group` is a selector of Mesh::group, of any dimension.
  template <class Value = double>
  void fix(std::string_view group, const Value& value = 0.0, std::string_view axes = "") {
    const Indices nodes = detail::nodes_to_fix(space_, group);
    detail::fix_nodes(*this, nodes,
                      detail::dofs_of(exec(), space_, nodes, detail::evaluator(value)), axes,
                      detail::gives_vectors<Value>);
  }

  /// Fixes the nodes for which the device function `predicate(x)` is true. There must be some. A
  /// node on a periodic join has several positions, and is fixed if the predicate holds at any.
  template <class Predicate, class Value = double>
  void fix_where(const Predicate& predicate, const Value& value = 0.0, std::string_view axes = "") {
    const auto choose = [&](const Coordinates& x) -> Indices {
      return detail::list_where(exec(), static_cast<Index>(x.extent(0)),
                                detail::AtNodes<Predicate>{predicate, x});
    };
    detail::fix_chosen(*this, choose, detail::evaluator(value), axes, detail::gives_vectors<Value>);
  }

  /// The sum of `residual` over a group's fixed dofs, for each component. For A u − b that is the
  /// support's force on the body.
  Vec3 reaction(const Vector& residual, std::string_view group, std::string_view axes = "") const;

  const Space& space() const { return space_; }

 private:
  Space space_;
};

}  // namespace tenon
